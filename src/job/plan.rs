//! What a job asks YARN for, and in which order. `fit` makes the plan and the application master follows it.

use serde::{Deserialize, Serialize};

use super::{Job, Role};
use crate::resource::Amounts;

/// The size and place of a container, as asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// Before YARN rounds it.
    pub size: Amounts,
    /// `None` takes the queue's default label.
    pub label: Option<String>,
}

/// The requests of a job.
///
/// A verdict holds only if the application master asks for all roles in one call, at any host (`*`), with
/// priority numbers that rise in the order of [`roles`](Self::roles).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The application master's own container.
    pub am: Request,
    /// In the order of asking.
    pub roles: Vec<RoleRequest>,
}

/// The containers of one role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoleRequest {
    /// The role.
    pub role: Role,
    /// How many.
    pub instances: u32,
    /// Each one's container.
    pub request: Request,
}

impl Plan {
    /// The plan that asks for the job's roles in their natural order.
    pub fn unordered(job: &Job) -> Self {
        let roles = job.roles.iter().map(|(&role, spec)| RoleRequest {
            role,
            instances: spec.instances,
            request: spec.request.clone(),
        });
        Self { am: job.am.clone(), roles: roles.collect() }
    }

    /// Everything that is asked for, before rounding.
    pub fn asked(&self) -> Amounts {
        let mut sum = self.am.size.clone();
        self.roles.iter().for_each(|role| sum.add(&role.request.size, role.instances.into()));
        sum
    }
}
