//! The fields of YARN's messages that we use, by their numbers in Hadoop's protocol.
//!
//! Hadoop declares nearly all of them `optional`. Here `required` means only "always sent, and the default
//! when absent". No message has `Debug`, as several carry tokens.

/// Declares messages: `number kind name: Type`, where a kind is prost's type and label.
macro_rules! messages {
    ($($name:ident { $($tag:literal $kind:ident $label:ident $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, prost::Message)]
        #[prost(skip_debug)]
        pub struct $name {
            $(#[prost($kind, $label, tag = $tag)] pub $field: $type),*
        }
    )*};
}

// Records.
messages! {
    Empty {}
    ApplicationId { 1 int32 required number: i32, 2 int64 required cluster: i64 }
    AttemptId { 1 message required application: ApplicationId, 2 int32 required number: i32 }
    ContainerId { 2 message required attempt: AttemptId, 3 int64 required number: i64 }
    NodeId { 1 string required host: String, 2 int32 required port: i32 }
    Priority { 1 int32 required number: i32 }
    Pair { 1 string required key: String, 2 string required value: String }
    Token {
        1 bytes required identifier: Vec<u8>,
        2 bytes required password: Vec<u8>,
        3 string required kind: String,
        4 string required service: String,
    }
    Resource { 1 int64 required memory: i64, 2 int32 required vcores: i32, 3 message repeated others: Vec<Amount> }
    Amount { 1 string required name: String, 2 int64 required value: i64 }
    Ask {
        1 message required priority: Priority,
        2 string required place: String,
        3 message required size: Resource,
        4 int32 required count: i32,
        6 string optional label: Option<String>,
    }
    Url {
        1 string required scheme: String,
        2 string optional host: Option<String>,
        3 int32 optional port: Option<i32>,
        4 string required path: String,
    }
    File {
        1 message required url: Url,
        2 int64 required size: i64,
        3 int64 required modified: i64,
        4 int32 required kind: i32,
        5 int32 required visibility: i32,
    }
    NamedFile { 1 string required name: String, 2 message required file: File }
    Launch {
        1 message repeated files: Vec<NamedFile>,
        2 bytes required credentials: Vec<u8>,
        4 message repeated env: Vec<Pair>,
        5 string repeated command: Vec<String>,
    }
}

// ApplicationClientProtocol.
messages! {
    Application { 1 message required id: ApplicationId }
    ResourceType { 1 string required name: String }
    ResourceTypes { 1 message repeated types: Vec<ResourceType> }
    Submission {
        1 message required id: ApplicationId,
        2 string required name: String,
        3 string required queue: String,
        4 message optional priority: Option<Priority>,
        5 message required launch: Launch,
        8 int32 required attempts: i32,
        10 string required kind: String,
        12 string repeated tags: Vec<String>,
        17 message required master: Ask,
    }
    Submit { 1 message required submission: Submission }
    Report {
        1 message required id: ApplicationId,
        2 string required user: String,
        3 string required queue: String,
        4 string required name: String,
        5 string required host: String,
        6 int32 required port: i32,
        8 int32 required state: i32,
        9 string required url: String,
        10 string required diagnostics: String,
        11 int64 required started: i64,
        12 int64 required finished: i64,
        13 int32 required final_status: i32,
        18 string required kind: String,
    }
    OneReport { 1 message required report: Report }
    Filter { 1 string repeated kinds: Vec<String>, 3 string repeated users: Vec<String> }
    Reports { 1 message repeated reports: Vec<Report> }
    Kill { 1 message required id: ApplicationId, 2 string required reason: String }
    Done { 1 bool required done: bool }
}

// ApplicationMasterProtocol.
messages! {
    Register { 1 string required host: String, 2 int32 required port: i32, 3 string required url: String }
    Registered { 5 string optional queue: Option<String> }
    Allocate {
        1 message repeated asks: Vec<Ask>,
        2 message repeated release: Vec<ContainerId>,
        4 int32 required response_id: i32,
    }
    Container {
        1 message required id: ContainerId,
        2 message required node: NodeId,
        3 string required web: String,
        5 message required priority: Priority,
        6 message required token: Token,
    }
    Status {
        1 message required id: ContainerId,
        3 string required diagnostics: String,
        4 int32 optional exit: Option<i32>,
    }
    NodeToken { 1 message required node: NodeId, 2 message required token: Token }
    Allocated {
        2 int32 required response_id: i32,
        3 message repeated granted: Vec<Container>,
        4 message repeated completed: Vec<Status>,
        5 message optional headroom: Option<Resource>,
        8 message optional preemption: Option<Preemption>,
        9 message repeated node_tokens: Vec<NodeToken>,
        12 message optional token: Option<Token>,
    }
    Preemption { 1 message required strict: StrictContract, 2 message required negotiable: Contract }
    StrictContract { 1 message repeated containers: Vec<Preempted> }
    Contract { 2 message repeated containers: Vec<Preempted> }
    Preempted { 1 message required id: ContainerId }
    Finish { 1 string required diagnostics: String, 3 int32 required final_status: i32 }
}

// ContainerManagementProtocol.
messages! {
    Start { 1 message required launch: Launch, 2 message required token: Token }
    Starts { 1 message repeated starts: Vec<Start> }
    Exception { 1 string required message: String }
    NotStarted { 2 message required exception: Exception }
    Started { 3 message repeated failed: Vec<NotStarted> }
}
