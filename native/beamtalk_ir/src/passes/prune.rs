//! Dead-code removal: pure operations, results of joins and parameters of loops that no effect or answer depends on.

use super::remove_params;
use crate::ir::{Body, End, Method, Stmt, Value, Var};

pub fn prune(method: &mut Method) -> bool {
    let live = live_vars(method);
    let is_dead = |var: Var| !live[var.0 as usize];
    let mut changed = remove_params(method, is_dead);
    for function in method.functions_mut() {
        function.body.each_body_mut(&mut |body| {
            let before = body.stmts.len();
            body.stmts.retain(|stmt| !(is_pure(stmt) && stmt.results().iter().copied().all(is_dead)));
            changed |= body.stmts.len() != before;
        });
    }
    changed
}

fn is_pure(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Bind { op, .. } if op.is_pure())
}

/// Indexed by variable. Every version of the state counts as live, so that the verifier can still follow it.
fn live_vars(method: &Method) -> Vec<bool> {
    let all = (0..method.prefixes.len() as u32).map(Var);
    let mut uses = Uses {
        needed: all.filter(|var| method.prefix(*var).is_state()).collect(),
        sources: Vec::new(),
        params: vec![None; method.label_count as usize],
    };
    method.functions().for_each(|function| function.body.each_body(&mut |body| uses.add(body)));
    uses.sources.sort_unstable();

    let mut live = vec![false; method.prefixes.len()];
    while let Some(var) = uses.needed.pop() {
        if !std::mem::replace(&mut live[var.0 as usize], true) {
            let sources = &uses.sources[uses.sources.partition_point(|(made, _)| *made < var)..];
            uses.needed.extend(sources.iter().take_while(|(made, _)| *made == var).map(|(_, source)| source));
        }
    }
    live
}

struct Uses<'m> {
    needed: Vec<Var>,
    /// If the first is needed, so is the second.
    sources: Vec<(Var, Var)>,
    /// By label. A function's exit has none.
    params: Vec<Option<&'m [Var]>>,
}

impl<'m> Uses<'m> {
    fn add(&mut self, body: &'m Body) {
        for stmt in &body.stmts {
            match stmt {
                Stmt::Bind { results, args, .. } if is_pure(stmt) => {
                    for result in results {
                        self.sources.extend(args.iter().filter_map(Value::var).map(|arg| (*result, arg)));
                    }
                }
                Stmt::Bind { args, .. } => self.needed.extend(args.iter().filter_map(Value::var)),
                Stmt::Join { label, results, .. } | Stmt::Try { label, results, .. } => {
                    self.params[label.0 as usize] = Some(results);
                }
                Stmt::Closure { .. } => {}
            }
        }
        if let End::Loop { label, params, .. } = &body.end {
            self.params[label.0 as usize] = Some(params);
        }
        if let End::Jump(label, args) | End::Loop { label, args, .. } = &body.end
            && let Some(params) = self.params[label.0 as usize]
        {
            self.sources.extend(params.iter().zip(args).filter_map(|(param, arg)| Some((*param, arg.var()?))));
        } else {
            self.needed.extend(body.end.operands().into_iter().filter_map(Value::var));
        }
    }
}
