//! The kinds of problem, by the names that `@expect`, a package's manifest and `check --json` use.

macro_rules! categories {
    (expectable: $($open:ident $open_name:literal),*; lints: $($lint:ident $lint_name:literal),*; others: $($other:ident $other_name:literal),*;) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Category {
            $($open,)*
            $($lint,)*
            $($other,)*
        }

        impl Category {
            /// Those that `@expect` may name, and the only ones whose errors it may silence.
            pub const EXPECTABLE: &[Category] = &[$(Category::$open,)* $(Category::$lint),*];

            /// Those that only the linter reports.
            pub const LINTS: &[Category] = &[$(Category::$lint),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Category::$open => $open_name,)*
                    $(Category::$lint => $lint_name,)*
                    $(Category::$other => $other_name,)*
                }
            }
        }
    };
}

categories! {
    expectable:
        Dnu "dnu",
        Type "type",
        Unused "unused",
        DeadAssignment "dead_assignment",
        Deprecation "deprecation",
        ActorNew "actor_new",
        Visibility "visibility",
        UnresolvedClass "unresolved_class",
        UnresolvedFfi "unresolved_ffi",
        ArityMismatch "arity_mismatch",
        ShadowedClass "shadowed_class",
        TypeAnnotation "type_annotation",
        Inheritance "inheritance",
        Sendability "sendability";
    lints:
        FinalReturn "final_return",
        ForeignWrite "foreign_write",
        InspectText "inspect_text",
        NeedlessParens "needless_parens",
        NeedlessPeriod "needless_period",
        ParallelSelf "parallel_self",
        UnusedValue "unused_value";
    others:
        Comment "comment",
        Declaration "declaration",
        Directive "directive",
        Encoding "encoding",
        Internal "internal",
        Interpolation "interpolation",
        Limit "limit",
        Name "name",
        NoEffect "no_effect",
        Pattern "pattern",
        Primitive "primitive",
        ShadowedVariable "shadowed_variable",
        StaleExpect "stale_expect",
        State "state",
        StoredBlock "stored_block",
        Syntax "syntax",
        UndefinedVariable "undefined_variable";
}
