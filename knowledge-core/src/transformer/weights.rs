//! Reads tensors from a safetensors file, one at a time.
//!
//! Four fifths of a multilingual model are its table of tokens. That stays on the disk, and a text
//! reads the few rows that it needs.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::error::LoadError;

pub(super) struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let open = || -> io::Result<Self> {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            let header = io::BufReader::new((&file).take(length));
            let metadata: Metadata = serde_json::from_reader(header)?;
            let data_start = length.saturating_add(8);
            if file.metadata()?.len() < data_start.saturating_add(metadata.data_len() as u64) {
                return Err(io::Error::other("it is cut short"));
            }
            Ok(Self {
                path: path.to_owned(),
                file: Mutex::new(file),
                metadata,
                data_start,
            })
        };
        open().map_err(|error| LoadError::file(path, error))
    }

    /// A checkpoint that was saved with a task's head has the architecture's name before each tensor's.
    fn info(&self, name: &str) -> Result<&TensorInfo, LoadError> {
        let found = self.metadata.info(name).or_else(|| {
            let prefixes = ["bert", "mpnet", "roberta"].into_iter();
            prefixes
                .filter_map(|prefix| self.metadata.info(&format!("{prefix}.{name}")))
                .next()
        });
        found.ok_or_else(|| LoadError::file(&self.path, format!("it has no tensor {name}")))
    }

    /// A whole tensor, which must have this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        let info = self.info(name)?;
        if info.shape != shape {
            let complaint = format!("{name} is {:?}, and the config says {shape:?}", info.shape);
            return Err(LoadError::file(&self.path, complaint));
        }
        self.read(info, 0..shape.iter().product())
    }

    /// One row of a matrix that has `width` columns.
    pub fn row(&self, name: &str, row: usize, width: usize) -> Result<Vec<f32>, LoadError> {
        let info = self.info(name)?;
        if !matches!(info.shape[..], [rows, columns] if row < rows && columns == width) {
            let complaint = format!("{name} has no row {row} of {width} numbers");
            return Err(LoadError::file(&self.path, complaint));
        }
        self.read(info, row * width..(row + 1) * width)
    }

    fn read(&self, info: &TensorInfo, elements: Range<usize>) -> Result<Vec<f32>, LoadError> {
        let size = info.dtype.bitsize() / 8;
        let start = self.data_start + (info.data_offsets.0 + elements.start * size) as u64;
        let mut bytes = vec![0; elements.len() * size];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|error| LoadError::file(&self.path, error))?;
        drop(file);
        match info.dtype {
            Dtype::F32 => Ok(decode(&bytes, f32::from_le_bytes)),
            Dtype::F16 => Ok(decode(&bytes, |pair| f16::from_le_bytes(pair).to_f32())),
            Dtype::BF16 => Ok(decode(&bytes, |pair| bf16::from_le_bytes(pair).to_f32())),
            other => Err(LoadError::Unsupported(format!("weights of type {other}"))),
        }
    }
}

fn decode<const SIZE: usize>(bytes: &[u8], number: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    let (chunks, _) = bytes.as_chunks();
    chunks.iter().map(|&chunk| number(chunk)).collect()
}
