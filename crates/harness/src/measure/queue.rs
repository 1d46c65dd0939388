//! Hands out tasks to threads, so that those under way stay within a budget of memory.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub struct Queue<T, Need> {
    state: Mutex<State<T>>,
    freed: Condvar,
    need: Need,
    budget: u64,
}

struct State<T> {
    waiting: VecDeque<T>,
    used: u64,
}

impl<T: Copy, Need: Fn(T) -> u64> Queue<T, Need> {
    /// `need` gives the bytes that a task needs. A task that needs more than the budget runs alone.
    pub fn new(tasks: impl IntoIterator<Item = T>, budget: u64, need: Need) -> Self {
        let state = State { waiting: tasks.into_iter().collect(), used: 0 };
        Self { state: Mutex::new(state), freed: Condvar::new(), need, budget }
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs tasks until none is left. If a task fails or panics, no thread starts another.
    pub fn work<E>(&self, run: impl Fn(T) -> Result<(), E>) -> Result<(), E> {
        while let Some(task) = self.take() {
            let mut turn = Turn { queue: self, task, succeeded: false };
            run(task)?;
            turn.succeeded = true;
        }
        Ok(())
    }

    /// Takes the first task or, if it does not fit, the last, which is the shortest and usually the smallest.
    fn take(&self) -> Option<T> {
        let mut state = self.state();
        while !state.waiting.is_empty() {
            let used = state.used;
            let fits = |task: &mut T| used == 0 || used + (self.need)(*task) <= self.budget;
            if let Some(task) =
                state.waiting.pop_front_if(fits).or_else(|| state.waiting.pop_back_if(fits))
            {
                state.used += (self.need)(task);
                return Some(task);
            }
            state = self.freed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

/// Gives a task's memory back, however the task ends.
struct Turn<'a, T: Copy, Need: Fn(T) -> u64> {
    queue: &'a Queue<T, Need>,
    task: T,
    succeeded: bool,
}

impl<T: Copy, Need: Fn(T) -> u64> Drop for Turn<'_, T, Need> {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        state.used -= (self.queue.need)(self.task);
        if !self.succeeded {
            state.waiting.clear();
        }
        self.queue.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;
    use std::sync::atomic::Ordering::SeqCst;

    use super::*;

    #[test]
    fn tasks_under_way_stay_within_the_budget_and_all_run() {
        let queue = Queue::new((1..=70_u64).rev(), 100, |bytes| bytes);
        let [used, peak, total] = [0; 3].map(AtomicU64::new);
        let run = |bytes| {
            peak.fetch_max(used.fetch_add(bytes, SeqCst) + bytes, SeqCst);
            std::thread::sleep(std::time::Duration::from_micros(300));
            total.fetch_add(bytes, SeqCst);
            used.fetch_sub(bytes, SeqCst);
            Ok::<(), ()>(())
        };
        std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| queue.work(run))));
        assert!(peak.into_inner() <= 100);
        assert_eq!(total.into_inner(), 70 * 71 / 2);
    }

    #[test]
    fn failure_ends_the_waiting() {
        let queue = Queue::new([9_u64; 5], 10, |bytes| bytes);
        let results = std::thread::scope(|scope| {
            [(); 2]
                .map(|()| scope.spawn(|| queue.work(|_| Err(()))))
                .map(|thread| thread.join().unwrap())
        });
        assert_eq!(results.iter().filter(|result| result.is_err()).count(), 1);
    }
}
