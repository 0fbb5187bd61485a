//! Line numbers for the files that are read without a grammar.

pub struct LineIndex {
    ends: Vec<usize>,
    length: usize,
}

impl LineIndex {
    pub fn new(source: &str) -> Self {
        Self {
            ends: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
            length: source.trim_end().len(),
        }
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.ends.partition_point(|&end| end < offset) as u32 + 1
    }

    pub fn last(&self) -> u32 {
        self.at(self.length)
    }
}
