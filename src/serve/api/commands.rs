//! `POST /api/NAME`, for each command of the engine.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Query, State};

use super::ask::Options;
use super::body;
use crate::engine::{Answer, Command, Engine, Format, Need, Request};
use crate::error::{Error, ErrorKind};
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{Reply, reply};
use crate::serve::store::LARGEST_FILE;
use crate::serve::tasks::Task;

/// Results are held in memory until they are fetched.
const MOST_CASES: usize = 500_000;

pub fn path_of(command: Command) -> String {
    format!("/api/{}", command.name().replace(' ', "/"))
}

/// Cancels the work when its caller hangs up, which drops the future that waits for it.
struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn answer(
    command: Command,
    State(context): State<Arc<Context>>,
    Query(options): Query<Options>,
    body: Body,
) -> Result<Reply, Fault> {
    let (asked, task) =
        (Arc::new(Asked::new(command, options, body).await?), Arc::new(Task::default()));
    let _waiting = CancelOnDrop(task.clone());
    let reply = move |asked: &Asked, context: &Context, read: (Engine, Request)| {
        let answer = asked.run(read, &task, context.time_limit)?;
        render(&answer).map_err(|error| asked.fault(&error))
    };
    // What is light is answered as soon as it is read. What must wait is read again, as its keys take
    // more memory than its text.
    let first = (asked.clone(), reply.clone());
    let light = context.clone().work(Queue::Quick, move |context| {
        let (asked, reply) = first;
        let read = asked.read(context)?;
        let need = asked.need(&read);
        match context.admission.at_once(need) {
            Some(_memory) => reply(&asked, context, read).map(Ok),
            None => Ok(Err(need)),
        }
    });
    match light.await? {
        Ok(reply) => Ok(reply),
        Err(need) => {
            let queue = context.admission.queue_for(need);
            let work =
                move |context: &Context, _memory| reply(&asked, context, asked.read(context)?);
            context.work_with(queue, need.mebibytes, work).await
        }
    }
}

/// A call as it came.
pub struct Asked {
    command: Command,
    options: Options,
    text: String,
}

impl Asked {
    pub async fn new(command: Command, options: Options, body: Body) -> Result<Self, Fault> {
        Ok(Self { command, options, text: body::text(body).await? })
    }

    fn fault(&self, error: &Error) -> Fault {
        Fault::of_request(error, &self.text)
    }

    pub fn read(&self, context: &Context) -> Result<(Engine, Request), Fault> {
        let read = || {
            let keys = self.options.document(context, &self.text)?;
            let mut request = Request::from_keys(Some(self.command), keys)?;
            request.format = self.options.format.or(request.format);
            Ok((self.options.engine(context)?, request))
        };
        read().map_err(|error| self.fault(&error))
    }

    pub fn need(&self, (engine, request): &(Engine, Request)) -> Need {
        engine.need(request, self.text.len())
    }

    /// A study is only validated, so that its faults are told before it starts.
    pub fn run(
        &self,
        (engine, mut request): (Engine, Request),
        task: &Arc<Task>,
        longest_study: Duration,
    ) -> Result<Answer, Fault> {
        request.longest_study = Some(longest_study);
        task.follow(&mut request);
        let answer = engine.run(&request).map_err(|error| self.fault(&error))?;
        let Some(cases) = answer.cases().filter(|&cases| cases > MOST_CASES) else {
            return Ok(answer);
        };
        let message = format!(
            "it has {cases} cases, and the server's limit is {MOST_CASES}; the command line takes more"
        );
        Err(self.fault(&Error::new(ErrorKind::TooLarge, message).under("study")))
    }
}

pub fn render(answer: &Answer) -> Result<Reply, Error> {
    let format = answer.format.unwrap_or(Format::Json);
    let bytes =
        if answer.cases().is_some() { solve(answer, format) } else { answer.render(format) };
    Ok(reply(format.media_type(), bytes?).with_verdict(answer.succeeded()))
}

/// Each study has threads of its own. In a shared pool, a short one would wait for a long one.
fn solve(study: &Answer, format: Format) -> Result<Vec<u8>, Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let refused = |error| format!("the system refuses a thread for the study: {error}");
    let threads = threads.map_err(|error| Error::new(ErrorKind::TooLarge, refused(error)))?;
    let mut bytes = Bounded(Vec::new());
    match threads.install(|| study.write(format, &mut bytes)) {
        Err(error) if error.kind() == ErrorKind::Io => Err(Error::new(ErrorKind::TooLarge, error)),
        written => written.map(|()| bytes.0),
    }
}

/// Memory for a result, up to the size of the largest file.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST_FILE {
            let message = format!("the result is over the limit of {} MiB", LARGEST_FILE >> 20);
            return Err(io::Error::other(message));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
