//! Notarius as a whole, through its library and its binary.

mod batch;
mod causes;
mod corrections;
mod declared;
mod engine;
mod faults;
mod incremental;
mod init;
mod inspecting;
mod link;
mod model;
mod prompts;
mod publishing;
mod random_edits;
mod real_server;
mod score;
mod services;
mod settings;
mod shared_bucket;
mod shared_cache;
mod speakers;
mod table;
mod transcripts;
mod upkeep;
