//! The encoder of BERT and its close kin, on RTen's kernels.
//!
//! A batch is one matrix with a row for each token, the texts one after another and without padding.
//! Every step but attention treats the rows alike, and attention takes one text's rows at a time.

use std::ops::Range;

use rten_gemm::{
    BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmResult, PackedBMatrix,
};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::error::LoadError;
use super::weights::Weights;
use crate::embedder::EmbedError;

const TOKEN_TABLE: &str = "embeddings.word_embeddings.weight";

/// MPNet sorts the distances between tokens into this many buckets, half for each direction.
const DISTANCE_BUCKETS: usize = 32;

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum Architecture {
    #[serde(rename = "bert")]
    Bert,
    /// BERT, with positions that count from after the padding token.
    #[serde(rename = "xlm-roberta")]
    XlmRoberta,
    /// As that, without segments, and with a bias on attention for the distance between tokens.
    #[serde(rename = "mpnet")]
    MpNet,
}

/// The keys of `config.json` that shape the encoder.
#[derive(Deserialize)]
pub(super) struct Config {
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    max_position_embeddings: usize,
    model_type: Architecture,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    #[serde(default)]
    pad_token_id: usize,
}

pub(super) struct Encoder {
    weights: Weights,
    /// The numbers in a token's state.
    width: usize,
    heads: usize,
    /// For each position, its embedding plus that of the first segment.
    positions: Vec<f32>,
    /// For each bucket of distances, a bias for each head. Only MPNet has any.
    distance_biases: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    projections: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    expansion: Linear,
    contraction: Linear,
    output_norm: LayerNorm,
}

impl Encoder {
    pub fn load(config: &Config, weights: Weights) -> Result<Self, LoadError> {
        let width = config.hidden_size;
        let heads = config.num_attention_heads;
        if config.hidden_act != "gelu" {
            let activation = format!("the activation {}", config.hidden_act);
            return Err(LoadError::Unsupported(activation));
        }
        if width == 0 || !width.is_multiple_of(heads) {
            let shape = format!("{heads} heads over {width} numbers");
            return Err(LoadError::Unsupported(shape));
        }
        let first_position = match config.model_type {
            Architecture::Bert => 0,
            Architecture::XlmRoberta | Architecture::MpNet => config.pad_token_id + 1,
        };
        let mut segment = vec![0.0; width];
        let mut distance_biases = Vec::new();
        if config.model_type == Architecture::MpNet {
            distance_biases = weights.tensor(
                "encoder.relative_attention_bias.weight",
                &[DISTANCE_BUCKETS, heads],
            )?;
        } else {
            segment = weights.row("embeddings.token_type_embeddings.weight", 0, width)?;
        }
        let mut positions = Vec::new();
        for position in first_position..config.max_position_embeddings {
            let row = weights.row("embeddings.position_embeddings.weight", position, width)?;
            positions.extend(row.iter().zip(&segment).map(|(a, b)| a + b));
        }
        let layers = (0..config.num_hidden_layers)
            .map(|number| Layer::load(config, &weights, &format!("encoder.layer.{number}")))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            input_norm: LayerNorm::load(config, &weights, "embeddings.LayerNorm")?,
            weights,
            width,
            heads,
            positions,
            distance_biases,
            layers,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.len() / self.width
    }

    /// Weights that tell this model from another of its shape.
    pub fn signature(&self) -> impl Iterator<Item = f32> {
        let biases = self.layers.iter().map(|layer| &layer.contraction.bias);
        biases.flatten().copied()
    }

    /// The last state of every token, in the order of the texts.
    pub fn run(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>, EmbedError> {
        let mut states = Vec::new();
        let mut spans = Vec::new();
        for tokens in texts {
            let first_row = states.len() / self.width;
            spans.push(first_row..first_row + tokens.len());
            for (&token, position) in tokens.iter().zip(self.positions.chunks(self.width)) {
                let row = self.weights.row(TOKEN_TABLE, token as usize, self.width)?;
                states.extend(row.iter().zip(position).map(|(a, b)| a + b));
            }
        }
        self.input_norm.apply(&mut states);

        let mut projected = Vec::new();
        let mut attended = vec![0.0; states.len()];
        let mut expanded = Vec::new();
        for layer in &self.layers {
            layer.projections.write(&states, &mut projected)?;
            for rows in &spans {
                self.attend(&projected, rows.clone(), &mut attended)?;
            }
            layer.attention_output.add(&attended, &mut states)?;
            layer.attention_norm.apply(&mut states);

            layer.expansion.write(&states, &mut expanded)?;
            Gelu {}.map_mut(&mut expanded);
            layer.contraction.add(&expanded, &mut states)?;
            layer.output_norm.apply(&mut states);
        }
        Ok(states)
    }

    fn add_distance_biases(&self, head: usize, query: usize, scores: &mut [f32]) {
        if self.distance_biases.is_empty() {
            return;
        }
        for (key, score) in scores.iter_mut().enumerate() {
            // Each of the first eight distances has a bucket. After that there are two for each doubling.
            let bucket = match query.abs_diff(key) {
                near @ 0..8 => near,
                far => (8 + (far * far / 64).ilog2() as usize).min(DISTANCE_BUCKETS / 2 - 1),
            };
            let direction = if key > query { DISTANCE_BUCKETS / 2 } else { 0 };
            *score += self.distance_biases[(direction + bucket) * self.heads + head];
        }
    }

    /// Self-attention among the tokens of one text.
    fn attend(
        &self,
        projected: &[f32],
        rows: Range<usize>,
        output: &mut [f32],
    ) -> Result<(), EmbedError> {
        let gemm = GemmExecutor::<f32>::new();
        let tokens = rows.len();
        let head_width = self.width / self.heads;
        let stride = 3 * self.width;
        let projected = &projected[rows.start * stride..rows.end * stride];
        let output = &mut output[rows.start * self.width..rows.end * self.width];
        let columns_from = |first: usize| {
            Matrix::from_slice_with_strides([tokens, head_width], &projected[first..], [stride, 1])
        };

        let mut scores = vec![0.0; tokens * tokens];
        let mut mixed = vec![0.0; tokens * head_width];
        for first in (0..self.width).step_by(head_width) {
            let queries = columns_from(first)?;
            let keys = columns_from(self.width + first)?;
            let values = columns_from(2 * self.width + first)?;
            let scaled = GemmOptions {
                alpha: (head_width as f32).sqrt().recip(),
                ..GemmOptions::default()
            };
            gemm.gemm(
                &mut scores,
                GemmInputA::Unpacked(queries),
                GemmInputB::Unpacked(keys.transposed()),
                scaled,
            )?;
            for (query, row) in scores.chunks_mut(tokens).enumerate() {
                self.add_distance_biases(first / head_width, query, row);
                Softmax::new_mut(row).dispatch();
            }
            gemm.gemm(
                &mut mixed,
                GemmInputA::Unpacked(Matrix::from_data([tokens, tokens], &scores[..])),
                GemmInputB::Unpacked(values),
                GemmOptions::default(),
            )?;
            for (row, head) in output.chunks_mut(self.width).zip(mixed.chunks(head_width)) {
                row[first..first + head_width].copy_from_slice(head);
            }
        }
        Ok(())
    }
}

impl Layer {
    fn load(config: &Config, weights: &Weights, layer: &str) -> Result<Self, LoadError> {
        let narrow = config.hidden_size;
        let wide = config.intermediate_size;
        let norm = |name: &str| LayerNorm::load(config, weights, &format!("{layer}.{name}"));
        let linear = |names: &[&str], shape: [usize; 2]| {
            let mut matrix = Vec::new();
            let mut bias = Vec::new();
            for name in names {
                matrix.extend(weights.tensor(&format!("{layer}.{name}.weight"), &shape)?);
                bias.extend(weights.tensor(&format!("{layer}.{name}.bias"), &shape[..1])?);
            }
            Ok::<_, LoadError>(Linear::new(&matrix, shape[1], bias))
        };
        let (projections, attention_output, attention_norm) = match config.model_type {
            Architecture::MpNet => (
                ["attention.attn.q", "attention.attn.k", "attention.attn.v"],
                "attention.attn.o",
                "attention.LayerNorm",
            ),
            Architecture::Bert | Architecture::XlmRoberta => (
                [
                    "attention.self.query",
                    "attention.self.key",
                    "attention.self.value",
                ],
                "attention.output.dense",
                "attention.output.LayerNorm",
            ),
        };
        Ok(Self {
            projections: linear(&projections, [narrow, narrow])?,
            attention_output: linear(&[attention_output], [narrow, narrow])?,
            attention_norm: norm(attention_norm)?,
            expansion: linear(&["intermediate.dense"], [wide, narrow])?,
            contraction: linear(&["output.dense"], [narrow, wide])?,
            output_norm: norm("output.LayerNorm")?,
        })
    }
}

struct Linear {
    matrix: PackedBMatrix<f32>,
    inputs: usize,
    bias: Vec<f32>,
}

impl Linear {
    /// `matrix` has a row for each output, as PyTorch saves it.
    fn new(matrix: &[f32], inputs: usize, bias: Vec<f32>) -> Self {
        let matrix = Matrix::from_data([bias.len(), inputs], matrix);
        Self {
            matrix: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()),
            inputs,
            bias,
        }
    }

    fn write(&self, input: &[f32], output: &mut Vec<f32>) -> GemmResult {
        output.resize(input.len() / self.inputs * self.bias.len(), 0.0);
        self.multiply(input, output, 0.0)
    }

    /// Adds the result to what `output` holds, which is the residual connection.
    fn add(&self, input: &[f32], output: &mut [f32]) -> GemmResult {
        self.multiply(input, output, 1.0)
    }

    fn multiply(&self, input: &[f32], output: &mut [f32], beta: f32) -> GemmResult {
        let input = Matrix::from_data([input.len() / self.inputs, self.inputs], input);
        let options = GemmOptions {
            beta,
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        GemmExecutor::<f32>::new().gemm(
            output,
            GemmInputA::Unpacked(input),
            GemmInputB::Packed(&self.matrix),
            options,
        )
    }
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self, LoadError> {
        Ok(Self {
            scale: weights.tensor(&format!("{name}.weight"), &[config.hidden_size])?,
            bias: weights.tensor(&format!("{name}.bias"), &[config.hidden_size])?,
            epsilon: config.layer_norm_eps,
        })
    }

    fn apply(&self, states: &mut [f32]) {
        let width = self.scale.len();
        for row in states.chunks_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
