//! The compiler's entry points in the Erlang VM.
