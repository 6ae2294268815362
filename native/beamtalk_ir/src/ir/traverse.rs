//! Where bodies nest and where values are used, for walks that need not follow the order of execution.

use super::{Body, End, Label, Part, Pattern, Stmt, Value, Var};

/// Writes the shared and the mutable form of each walk from one definition.
macro_rules! walks {
    ($nested:ident, $operands:ident, $each_body:ident, $visited:lifetime $(, $mut:tt)?) => {
        impl Body {
            /// The bodies directly inside this one, in order.
            pub fn $nested(&$($mut)? self) -> Vec<&$($mut)? Body> {
                let mut bodies = Vec::new();
                for stmt in &$($mut)? self.stmts {
                    match stmt {
                        Stmt::Bind { .. } => {}
                        Stmt::Join { body, .. } => bodies.push(body),
                        Stmt::Try { body, handler, .. } => bodies.extend([body, handler]),
                        Stmt::Closure { function, .. } => bodies.push(&$($mut)? function.body),
                    }
                }
                match &$($mut)? self.end {
                    End::Jump(..) | End::Unreachable => {}
                    End::Case(_, arms) => bodies.extend(arms.into_iter().map(|arm| &$($mut)? arm.body)),
                    End::Loop { body, .. } => bodies.push(body),
                }
                bodies
            }

            /// Visits this body and then all that lie inside it, as they are after the visit.
            #[allow(clippy::needless_lifetimes, reason = "the shared form lets `visit` keep what it sees")]
            pub fn $each_body<'b>(&'b $($mut)? self, visit: &mut impl FnMut(&$visited $($mut)? Body)) {
                visit(self);
                for body in self.$nested() {
                    body.$each_body(visit);
                }
            }
        }

        impl End {
            /// The values used here, without those of nested bodies.
            pub fn $operands(&$($mut)? self) -> Vec<&$($mut)? Value> {
                match self {
                    End::Jump(_, args) | End::Loop { args, .. } => args.into_iter().collect(),
                    End::Case(subject, arms) => {
                        let sizes = arms.into_iter().filter_map(|arm| match &$($mut)? arm.pattern {
                            Pattern::Segment { size, .. } => Some(size),
                            _ => None,
                        });
                        std::iter::once(subject).chain(sizes).collect()
                    }
                    End::Unreachable => Vec::new(),
                }
            }
        }
    };
}

walks!(nested, operands, each_body, 'b);
walks!(nested_mut, operands_mut, each_body_mut, '_, mut);

impl Body {
    /// The values used by this body itself.
    pub fn operands_mut(&mut self) -> Vec<&mut Value> {
        let binds = self.stmts.iter_mut().filter_map(|stmt| match stmt {
            Stmt::Bind { args, .. } => Some(args),
            _ => None,
        });
        binds.flatten().chain(self.end.operands_mut()).collect()
    }

    /// The labels that this body itself opens, each with the variables that a jump to it binds.
    pub fn labels_mut(&mut self) -> Vec<(Label, &mut Vec<Var>)> {
        let mut labels = Vec::new();
        for stmt in &mut self.stmts {
            if let Stmt::Join { label, results, .. } | Stmt::Try { label, results, .. } = stmt {
                labels.push((*label, results));
            }
        }
        if let End::Loop { label, params, .. } = &mut self.end {
            labels.push((*label, params));
        }
        labels
    }
}

impl End {
    /// The label that this passes values to. A loop's start counts as a jump to its own label.
    pub fn transfer_mut(&mut self) -> Option<(Label, &mut Vec<Value>)> {
        match self {
            End::Jump(label, args) | End::Loop { label, args, .. } => Some((*label, args)),
            End::Case(..) | End::Unreachable => None,
        }
    }
}

impl Stmt {
    /// The variables that later statements can use.
    pub fn results(&self) -> &[Var] {
        match self {
            Stmt::Bind { results, .. } | Stmt::Join { results, .. } | Stmt::Try { results, .. } => results,
            Stmt::Closure { result, .. } => std::slice::from_ref(result),
        }
    }
}

impl Pattern {
    pub fn bound(&self) -> Vec<Var> {
        let bound = |part: &Part| match part {
            Part::Bind(var) => Some(*var),
            Part::Constant(_) => None,
        };
        match self {
            Pattern::Any | Pattern::Is(_) | Pattern::Constant(_) => Vec::new(),
            Pattern::Tuple(parts) => parts.iter().filter_map(bound).collect(),
            Pattern::Map(pairs) => pairs.iter().filter_map(|(_, part)| bound(part)).collect(),
            Pattern::Cons(first, rest) | Pattern::Segment { value: first, rest, .. } => vec![*first, *rest],
        }
    }
}
