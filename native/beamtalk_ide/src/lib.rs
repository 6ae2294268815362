//! What the prompt and an editor ask about code that may be half typed. No query fails.

mod completion;
mod extent;
mod names;
mod opening;

pub use completion::{Completion, Expected, Origin, Receiver, complete};
pub use extent::{LineRole, MemberEnd, line_roles, member_end};
pub use names::class_names;
pub use opening::{Opening, opening};
