//! The errors and warnings about names.

use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic};
use thiserror::Error;

#[derive(Debug, Error)]
pub enum Problem {
    #[error("Undefined variable: {name}")]
    Undefined { name: String, nearest: Option<String> },
    #[error("`{0}` can only be used inside a method")]
    OutsideMethod(&'static str),
    #[error("`super` must be the receiver of a message")]
    SuperAsValue,
    #[error("Unused variable `{0}`")]
    UnusedVariable(String),
    #[error("Unused variable `{0}`")]
    UnusedInPlaceOfField(String),
    #[error("Assigning to `{0}` makes a variable, and leaves the field as it was")]
    HidesField(String),
    #[error("Unused parameter `{0}`")]
    UnusedParameter(String),
    #[error("Block parameter `{0}` shadows an outer variable")]
    Shadows(String),
    #[error("This stored block reads `{0}`, which the loop around it assigns again")]
    StoredInLoop(String),
}

impl Problem {
    pub fn at(self, span: Span) -> Diagnostic {
        match &self {
            Self::Undefined { nearest, .. } => {
                Diagnostic::error(Category::UndefinedVariable, &self, span).with_spelling(nearest.as_deref())
            }
            Self::OutsideMethod(_) => Diagnostic::error(Category::Name, &self, span),
            Self::SuperAsValue => {
                Diagnostic::error(Category::Name, &self, span).with_help("write `self` for the object itself")
            }
            Self::UnusedVariable(name) | Self::UnusedParameter(name) => {
                Diagnostic::warning(Category::Unused, &self, span)
                    .with_help(format!("remove it, or call it `_{name}` to show that it is not needed"))
            }
            Self::UnusedInPlaceOfField(name) => {
                Diagnostic::warning(Category::Unused, &self, span).with_help(field_help(name))
            }
            Self::HidesField(name) => {
                Diagnostic::warning(Category::ShadowedVariable, &self, span).with_help(field_help(name))
            }
            Self::Shadows(_) => Diagnostic::warning(Category::ShadowedVariable, &self, span)
                .with_help("rename it, or start its name with `_`"),
            Self::StoredInLoop(name) => Diagnostic::warning(Category::StoredBlock, &self, span).with_help(format!(
                "the block will see the last value of `{name}`; to keep this pass's, copy it to a variable of the \
                 loop's block first"
            )),
        }
    }
}

fn field_help(name: &str) -> String {
    format!("this is not the field, which is written `self.{name}`")
}
