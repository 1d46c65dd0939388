//! How a job tells its caller how it is going.

/// Hears how a job is going.
pub trait Observer {
    /// The bytes that have been read, and all that will be if that is known.
    fn progress(&self, done: u64, total: Option<u64>);
    /// Something that the user should know now.
    fn notice(&self, message: &str);
}
