//! The queues of a `scheduler` reply, flat and with their paths.

use super::replies::Queue;

/// Root first; a parent stands before its children.
pub(super) struct Tree<'a> {
    pub entries: Vec<Entry<'a>>,
}

pub(super) struct Entry<'a> {
    /// Hadoop 3.3 does not report it.
    pub path: String,
    pub queue: &'a Queue,
    pub parent: Option<&'a Queue>,
}

impl<'a> Tree<'a> {
    pub fn of(root: &'a Queue) -> Self {
        let mut entries = vec![Entry { path: "root".to_owned(), queue: root, parent: None }];
        let mut next = 0;
        while let Some(Entry { path, queue, .. }) = entries.get(next) {
            let (path, parent) = (path.clone(), *queue);
            let entry = |queue: &'a Queue| Entry {
                path: format!("{path}.{}", queue.queue_name),
                queue,
                parent: Some(parent),
            };
            entries.extend(parent.children().iter().map(entry));
            next += 1;
        }
        Self { entries }
    }

    pub fn queues(&self) -> impl Iterator<Item = &'a Queue> {
        self.entries.iter().map(|entry| entry.queue)
    }
}
