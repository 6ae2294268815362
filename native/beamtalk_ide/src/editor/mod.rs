//! What an editor asks about a whole project. Places are byte spans, and nothing here knows a protocol.

mod actions;
mod assistance;
mod definitions;
mod diagnostics;
mod hierarchies;
mod lookup;
mod mentions;
mod rename;
mod structure;
mod workspace;

pub use actions::Action;
pub use assistance::{Call, Hover, Offer, OfferKind};
pub use definitions::{Definition, Sort};
pub use lookup::Found;
pub use mentions::{Mention, Role, Subject};
pub use rename::Edits;
pub use structure::{Fold, Hint, Lens, Word};
pub use workspace::{Document, Levels, Standing, View, Workspace};
