//! Turns text into vectors, for search by meaning.

/// Why an [`Embedder`] gave no vectors.
pub type EmbedError = Box<dyn std::error::Error + Send + Sync>;

/// A model that gives texts of like meaning vectors that point the same way.
///
/// The `embeddings` feature has one that runs in this process. Implement the trait to use another
/// runtime or a service.
///
/// ```
/// use knowledge_core::{EmbedError, Embedder};
///
/// /// Knows of two subjects, each in two languages.
/// struct Pets;
///
/// impl Embedder for Pets {
///     fn id(&self) -> String {
///         "pets 1".into()
///     }
///
///     fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
///         let has = |text: &str, words: [&str; 2]| f32::from(words.iter().any(|word| text.contains(word)));
///         Ok(texts.iter().map(|text| vec![has(text, ["cat", "猫"]), has(text, ["dog", "狗"])]).collect())
///     }
/// }
///
/// assert_eq!(Pets.embed_question("谁养狗？")?, [0.0, 1.0]);
/// # Ok::<(), EmbedError>(())
/// ```
pub trait Embedder: Send + Sync {
    /// Names the model and its version. Cached vectors with another id are not used.
    fn id(&self) -> String;

    /// How many tokens of a text the model reads. Notes are cut into passages of about this size.
    fn max_tokens(&self) -> usize {
        256
    }

    /// One vector for each text, all with the same number of components. Their lengths do not count.
    fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError>;

    /// The vector of a question, for a model that treats questions apart from passages.
    fn embed_question(&self, text: &str) -> Result<Vec<f32>, EmbedError> {
        let vector = self.embed_passages(&[text])?.pop();
        vector.ok_or_else(|| "the model gave no vector".into())
    }
}
