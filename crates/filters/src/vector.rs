//! The choice of vector instructions, made at run time.

use std::fmt;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};

use crate::Error;

/// A set of vector instructions that this CPU has. Every level gives the same answers and tables.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel(pub(crate) Level);

impl VectorLevel {
    /// The levels that this CPU has, from `baseline` up.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Level::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            levels.extend(best.as_sse4_2().map(Level::Sse4_2));
            levels.extend(best.as_avx2().map(Level::Avx2));
        }
        levels.push(best);
        let mut levels: Vec<_> = levels.into_iter().map(Self).collect();
        levels.dedup_by_key(|level| level.name());
        levels
    }

    /// The level that `FILTERBENCH_SIMD` names, or the CPU's best if it is unset.
    ///
    /// # Errors
    /// If the variable names no level of this CPU.
    pub fn from_env() -> Result<Self, Error> {
        const VARIABLE: &str = "FILTERBENCH_SIMD";
        let wanted = std::env::var(VARIABLE).unwrap_or_default();
        if wanted.is_empty() {
            return Ok(Self(Level::new()));
        }
        let levels = Self::available();
        let found = levels.iter().find(|level| level.name().eq_ignore_ascii_case(&wanted));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = levels.iter().map(|level| level.name()).collect();
            Error::out_of_range(
                VARIABLE,
                wanted,
                format!("one of {} on this CPU", names.join(", ")),
            )
        })
    }

    /// The level that new filters use: [`from_env`](Self::from_env), or else the CPU's best.
    pub fn current() -> Self {
        static CURRENT: LazyLock<VectorLevel> =
            LazyLock::new(|| VectorLevel::from_env().unwrap_or(VectorLevel(Level::new())));
        *CURRENT
    }

    /// `baseline` (SSE2 or NEON), `sse4.2`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            _ => "baseline",
        }
    }

    /// Runs a copy of `work` that was compiled for this level. Only code that is inlined into the
    /// copy gets the level's instructions, so mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        dispatch!(self.0, _ => work())
    }
}

impl fmt::Display for VectorLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Evaluates the expression in code compiled for the level. What it uses is moved in, so that the
/// compiler keeps it in registers.
macro_rules! vectorised {
    ($level:expr, $work:expr) => {
        $level.run(
            #[inline(always)]
            move || $work,
        )
    };
}
pub(crate) use vectorised;

/// Like [`vectorised`], for an expression that uses vector types and so needs the level's token.
/// `fearless_simd::dispatch!` would borrow what the expression uses, and pass it through memory,
/// which costs a one-key call a fifth of its time.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] move || $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] move || $work),
            level => $crate::vector::out_of_line(move || fearless_simd::dispatch!(level, $simd => $work)),
        }
    };
}
pub(crate) use with_simd;

/// Keeps the code for other levels out of the caller's loop.
#[cfg_attr(any(target_arch = "x86", target_arch = "x86_64"), cold, inline(never))]
#[cfg_attr(not(any(target_arch = "x86", target_arch = "x86_64")), inline(always))]
pub(crate) fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}
