//! How a job reports progress to its caller.

/// Receives a job's progress and notices.
pub trait Observer {
    /// Reports the bytes read so far, and the total to read if that is known.
    fn progress(&self, done: u64, total: Option<u64>);
    /// Something that the user should know now.
    fn notice(&self, message: &str);
}
