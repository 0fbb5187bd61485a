//! Generates the protobuf messages. `protox` parses the files, so no `protoc` is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["nebula/graph.proto"], ["proto"])?;
    prost_build::Config::new()
        // Fields become slices of the received buffer instead of copies.
        .bytes(["."])
        // It holds the password.
        .skip_debug([".nebula.proto.graph.AuthRequest"])
        .compile_fds(descriptors)?;
    Ok(())
}
