//! What the prompt and an editor ask about code that may be half typed.

mod completion;
pub mod editor;
mod extent;
mod names;
mod opening;

pub use completion::{Completion, Expected, Origin, Receiver, complete};
pub use extent::{LineRole, MemberEnd, line_roles, member_end};
pub use names::{Survey, class_names, survey};
pub use opening::{Opening, opening};
