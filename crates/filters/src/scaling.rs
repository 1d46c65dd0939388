//! Scales a 64-bit hash down to any range, with no division.

/// How to multiply a hash, read as a fraction, by the range's length. Both ways give the same result.
#[derive(Clone, Copy)]
pub(crate) enum Scaling {
    /// One 128-bit multiplication, for any length.
    Scalar,
    /// Two 32-bit multiplications, which vector units have, for a length below 2^32.
    Vector,
}

impl Scaling {
    /// The product's whole part, which is in `0..len`, and the top half of its fractional part.
    #[inline(always)]
    pub(crate) fn split(self, hash: u64, len: u64) -> (u64, u32) {
        match self {
            Self::Scalar => {
                let product = u128::from(hash) * u128::from(len);
                ((product >> 64) as u64, (product >> 32) as u32)
            }
            Self::Vector => {
                let len = u64::from(len as u32);
                let product = (hash >> 32) * len + ((u64::from(hash as u32) * len) >> 32);
                (product >> 32, product as u32)
            }
        }
    }

    /// A number in `0..len`.
    #[inline(always)]
    pub(crate) fn scale(self, hash: u64, len: u64) -> u64 {
        self.split(hash, len).0
    }
}
