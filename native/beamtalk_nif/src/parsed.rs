//! A syntax tree that waits, as an Erlang term, while the caller answers questions.

use std::sync::Mutex;

use beamtalk_driver::Syntax;
use rustler::{Resource, ResourceArc};

use crate::stack::Stack;

pub struct Parsed(Mutex<Option<Syntax>>);

#[rustler::resource_impl]
impl Resource for Parsed {}

impl Parsed {
    pub fn keep(syntax: Option<Syntax>) -> ResourceArc<Self> {
        ResourceArc::new(Self(Mutex::new(syntax)))
    }

    pub fn take(&self) -> Option<Syntax> {
        self.0.lock().ok()?.take()
    }
}

/// The tree is still here if the caller never came back. Dropping it recurses as deep as it nests.
impl Drop for Parsed {
    fn drop(&mut self) {
        if let Some(syntax) = self.take() {
            Stack::Fresh.run(|| drop(syntax));
        }
    }
}
