//! Notarius turns the transcripts of a D&D campaign into records that cite their evidence.

pub mod model;
