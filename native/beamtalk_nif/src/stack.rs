//! Runs the compiler on a large stack. A scheduler's own is small, and to overflow it ends the VM.

use std::cell::RefCell;

use beamtalk_driver::STACK_BYTES;
use corosensei::stack::DefaultStack;

#[derive(Clone, Copy)]
pub enum Stack {
    /// Made for one call, so that the memory which deep nesting touches is given back.
    Fresh,
    /// This thread's own. Mapping a stack and touching its pages would cost a short source more than compiling it.
    Kept,
}

thread_local! {
    static KEPT: RefCell<DefaultStack> = RefCell::new(allocate());
}

impl Stack {
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Fresh => corosensei::on_stack(allocate(), work),
            Self::Kept => KEPT.with_borrow_mut(|stack| corosensei::on_stack(stack, work)),
        }
    }
}

fn allocate() -> DefaultStack {
    DefaultStack::new(STACK_BYTES).expect("there is address space for the compiler's stack")
}
