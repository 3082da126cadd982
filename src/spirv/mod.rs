//! SPIR-V words to IR.
