//! The Core Erlang tree, its emission from ThreadedIr and its printer.
