//! The model layer against local mocks.
