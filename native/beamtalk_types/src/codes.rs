//! The findings, by the names that users know.

use beamtalk_syntax::{Category, Code, Severity};

macro_rules! codes {
    ($($constant:ident $name:literal $category:ident $severity:ident,)*) => {
        $(pub const $constant: Code =
            Code { name: $name, category: Category::$category, severity: Severity::$severity };)*
        pub const CODES: &[Code] = &[$($constant),*];
    };
}

codes! {
    UNKNOWN_SELECTOR "unknown-selector" Dnu Warning,
    PARTIAL_SELECTOR "partial-selector" Dnu Hint,
    MAYBE_NIL "maybe-nil" Dnu Hint,
    NEAR_MISS "near-miss" Dnu Hint,
    ARGUMENT_LACKS "argument-lacks" Dnu Warning,
    BAD_ARGUMENT "bad-argument" Type Warning,
    BAD_RETURN "bad-return" Type Warning,
    BAD_ASSIGNMENT "bad-assignment" Type Warning,
    PARTIAL_FIT "partial-fit" Type Hint,
    BLOCK_ARITY "block-arity" Type Warning,
    BAD_OVERRIDE "bad-override" Type Warning,
    BAD_TYPE "bad-type" Type Warning,
    MISSING_CASE "missing-case" Type Warning,
    UNPROVEN_MATCH "unproven-match" Type Warning,
    NEVER_TRUE "never-true" Type Hint,
    DYNAMIC_VALUE "dynamic-value" Type Hint,
    UNKNOWN_FIELD "unknown-field" Type Warning,
    ERLANG_ARGUMENT "erlang-argument" Type Warning,
    LOST_CAST "lost-cast" Type Warning,
    UNIMPLEMENTED "unimplemented" Type Hint,
    MISSING_ANNOTATION "missing-annotation" TypeAnnotation Warning,
    UNSENDABLE "unsendable" Sendability Warning,
    INTERNAL_METHOD "internal-method" Visibility Warning,
    DISCARDED_UPDATE "discarded-update" Unused Warning,
    STALE_EXPECT "stale-expect" StaleExpect Hint,
}
