//! The built `dsh-knowledge`, as a person and an agent use it.

mod cli;
mod embeddings;
mod endpoint;
mod faults;
mod growing;
mod home;
#[cfg(target_os = "linux")]
mod llama;
mod load;
mod mcp;
mod network;
mod real_data;
