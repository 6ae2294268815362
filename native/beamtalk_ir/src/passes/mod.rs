//! The passes. None removes an effect or an error, and each takes time in proportion to the method's size.

mod evaluate;
mod fold;
mod jumps;
mod prune;

use crate::ir::{Method, Var};
use crate::verify::Stage;

/// Answers whether it changed the method.
type Pass = fn(&mut Method) -> bool;

const PASSES: [(&str, Pass); 2] = [("fold", fold::fold), ("prune", prune::prune)];

/// Methods settle in two or three rounds. The bound keeps the time linear for one that is built not to.
const MAX_ROUNDS: usize = 8;

/// Runs the passes in turn until none changes anything, or `check` refuses a change.
pub fn run<E>(method: &mut Method, check: impl Fn(&Method, Stage) -> Result<(), E>) -> Result<(), E> {
    let mut unchanged = 0;
    for (name, pass) in PASSES.iter().cycle().take(MAX_ROUNDS * PASSES.len()) {
        if pass(method) {
            check(method, Stage::Pass(name))?;
            unchanged = 0;
        } else {
            unchanged += 1;
        }
        if unchanged == PASSES.len() {
            break;
        }
    }
    Ok(())
}

/// Removes results of joins and parameters of loops, with the values that jumps bring for them.
fn remove_params(method: &mut Method, is_removed: impl Fn(Var) -> bool) -> bool {
    fn retain<T>(items: &mut Vec<T>, removed: &[bool]) {
        let mut removed = removed.iter();
        items.retain(|_| removed.next() != Some(&true));
    }
    let mut removed = vec![Vec::new(); method.label_count as usize];
    for function in method.functions_mut() {
        function.body.each_body_mut(&mut |body| {
            for (label, vars) in body.labels_mut() {
                if vars.iter().any(|var| is_removed(*var)) {
                    removed[label.0 as usize] = vars.iter().map(|var| is_removed(*var)).collect();
                    retain(vars, &removed[label.0 as usize]);
                }
            }
            if let Some((label, args)) = body.end.transfer_mut() {
                retain(args, &removed[label.0 as usize]);
            }
        });
    }
    removed.iter().any(|places| !places.is_empty())
}
