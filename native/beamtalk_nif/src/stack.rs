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

const SHORT_SOURCE_BYTES: usize = 16 << 10;

impl Stack {
    pub fn for_source(source: &[u8]) -> Self {
        if source.len() <= SHORT_SOURCE_BYTES { Self::Kept } else { Self::Fresh }
    }

    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Fresh => corosensei::on_stack(allocate(), work),
            Self::Kept => KEPT.with(|stack| match stack.try_borrow_mut() {
                Ok(mut stack) => corosensei::on_stack(&mut *stack, work),
                Err(_already_on_it) => work(),
            }),
        }
    }
}

fn allocate() -> DefaultStack {
    DefaultStack::new(STACK_BYTES).expect("there is address space for the compiler's stack")
}
