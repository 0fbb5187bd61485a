//! Names as numbers, so that facts from different files compare without a shared string table.

use serde::{Deserialize, Serialize};

/// The 64-bit FNV-1a hash of a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symbol(#[serde(with = "postcard::fixint::le")] u64);

impl Symbol {
    /// What has no name, such as a lambda.
    pub const ANONYMOUS: Self = Self::of("");
    /// A constructor, in languages that name it after its class.
    pub const CONSTRUCTOR: Self = Self::of("<init>");
    /// The receiver, where it is not the enclosing type's.
    pub const THIS: Self = Self::of("<this>");
    /// What runs when an instance is called.
    pub const CALL: Self = Self::of("__call__");
    /// The value that a module stands for.
    pub const DEFAULT_EXPORT: Self = Self::of("default");
    /// A builtin that holds any number of one thing.
    pub const SEQUENCE: Self = Self::of("<sequence>");
    /// A builtin that holds a thing or nothing.
    pub const OPTIONAL: Self = Self::of("<optional>");
    /// A builtin from keys to values.
    pub const MAP: Self = Self::of("<map>");
    /// A builtin with one type per position.
    pub const TUPLE: Self = Self::of("<tuple>");
    /// A truth value that says whether an argument is of the type that it holds.
    pub const PREDICATE: Self = Self::of("<predicate>");

    /// The label of a lambda that is written after the other arguments.
    pub const TRAILING: Self = Self::of("<trailing>");

    /// The name under which an extension function of this name is listed.
    pub const fn as_extension(self) -> Self {
        Self::of("<extension>").child(self)
    }

    pub const fn of(name: &str) -> Self {
        Self(0xcbf2_9ce4_8422_2325).fold(name.as_bytes())
    }

    /// The name of `child` inside `self`.
    pub const fn child(self, child: Self) -> Self {
        self.fold(&child.0.to_le_bytes())
    }

    /// The name of the `number`th thing inside `self`.
    pub const fn numbered(self, number: u64) -> Self {
        self.fold(&number.to_le_bytes())
    }

    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    const fn fold(mut self, bytes: &[u8]) -> Self {
        let mut index = 0;
        while index < bytes.len() {
            self.0 = (self.0 ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        self
    }
}
