//! The model that runs in this process, against the Python library's vectors.

use std::path::PathBuf;

use knowledge_core::{Embedder, SentenceTransformer};
use serde_json::Value;

#[test]
#[ignore = "needs the models"]
fn vectors_match_those_of_sentence_transformers() {
    let reference: Value =
        serde_json::from_str(include_str!("formats/reference-vectors.json")).unwrap();
    let texts = reference["texts"].as_array().unwrap();
    let texts: Vec<&str> = texts.iter().map(|text| text.as_str().unwrap()).collect();
    let peers =
        PathBuf::from(std::env::var_os("DSH_GRAPHS_PEERS").expect("DSH_GRAPHS_PEERS is set"));
    for name in ["english", "multilingual"] {
        let model = SentenceTransformer::open(peers.join(format!("embeddings-{name}"))).unwrap();
        let mut vectors = model.embed_passages(&texts).unwrap();
        vectors[0] = model.embed_question(texts[0]).unwrap();
        for (number, vector) in vectors.iter().enumerate() {
            let expected: Vec<f32> =
                serde_json::from_value(reference[name][number].clone()).unwrap();
            let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
            assert_eq!(vector.len(), expected.len());
            for (ours, theirs) in vector.iter().zip(expected) {
                assert!(
                    (ours / length - theirs).abs() < 1e-4,
                    "{name}: {}",
                    texts[number]
                );
            }
        }
    }
}
