//! The SQLite file: its schema, its transactions, and facts as checked JSON.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::thread;
use std::time::Duration;

use jiff::civil::Date;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, ErrorKind, Result};

/// "MIXW", in the file's header.
const APPLICATION: i32 = 0x4d49_5857;
/// Each takes a book from the version before it to its own. None may change once it is released.
const MIGRATIONS: [&str; 1] = [include_str!("schema-1.sql")];
/// How long to wait for another program's write.
const PATIENCE: Duration = Duration::from_secs(120);
/// A book of up to so many pages is checked whole at each use. A larger one is checked as it is read.
const MOST_PAGES_CHECKED: i64 = 1000;

/// One thing that the book knows. A new one with the same key takes its place.
pub trait Fact: Serialize + DeserializeOwned + PartialEq + Send {
    const KIND: &'static str;

    fn key(&self) -> String;

    fn index(&self) -> Index {
        Index::default()
    }
}

/// What a fact can be looked up by.
#[derive(Default)]
pub struct Index {
    pub ticket: Option<String>,
    pub day: Option<Date>,
    pub is_tested: bool,
}

/// One write to the book.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Entry {
    /// Its number, which `book undo` takes.
    pub entry: i64,
    /// In UTC.
    pub time: String,
    /// Who wrote it.
    pub by: String,
    /// The command.
    pub action: String,
    /// What it changed.
    pub what: String,
    /// Why.
    pub reason: Option<String>,
    /// The entry that undid it.
    pub undone_by: Option<i64>,
}

impl Entry {
    pub fn new(action: &str, by: Option<&str>, reason: Option<&str>) -> Self {
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        Self {
            time: format!("{:.0}", jiff::Timestamp::now()),
            by: by.map(str::to_owned).or_else(login).unwrap_or("unknown".to_owned()),
            action: action.to_owned(),
            reason: reason.map(str::to_owned),
            ..Self::default()
        }
    }
}

/// A book within one transaction.
pub struct Store {
    connection: Connection,
    /// The number of the entry that is being written.
    entry: i64,
    is_changed: Cell<bool>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    let message = format!("the book is damaged ({cause}), and is left as it is; restore a copy");
    Error::new(ErrorKind::Invalid, message)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        match error.sqlite_error_code() {
            None | Some(DatabaseCorrupt | NotADatabase | Unknown) => damaged(error),
            Some(_) => Self::new(ErrorKind::Io, format!("cannot use the book: {error}")),
        }
    }
}

/// The other half gets a thread of its own. A shared pool would hang, since its workers may be waiting
/// for the very transaction that this is part of.
fn in_halves<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    /// Fewer are not worth a thread.
    const MANY: usize = 2000;
    if items.len() < MANY {
        return work(items);
    }
    let (first, second) = items.split_at(items.len() / 2);
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, || work(second));
        let mut all = work(first)?;
        all.extend(match other {
            Ok(other) => other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            Err(_) => work(second)?,
        });
        Ok(all)
    })
}

fn checksum(text: &str) -> i64 {
    xxh3_64(text.as_bytes()).cast_signed()
}

impl Store {
    fn open(path: &Path, is_writing: bool) -> Result<Self> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, is_writing);
        let mut connection = match is_writing || path.exists() {
            true => Connection::open_with_flags(path, flags)?,
            false => Connection::open_in_memory()?,
        };
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch(if is_writing { "BEGIN IMMEDIATE" } else { "BEGIN" })?;
        let version = version_of(&connection)?;
        if version == 0 && !is_writing {
            connection = Connection::open_in_memory()?;
        }
        for (done, migration) in MIGRATIONS.iter().enumerate().skip(version) {
            connection.execute_batch(migration)?;
            connection.pragma_update(None, "application_id", APPLICATION)?;
            connection.pragma_update(None, "user_version", done as i64 + 1)?;
        }
        Ok(Self { connection, entry: 0, is_changed: Cell::new(false) })
    }

    fn verified(self) -> Result<Self> {
        if self.number("PRAGMA page_count", [])? <= Some(MOST_PAGES_CHECKED) {
            let found: String =
                self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if found != "ok" {
                return Err(damaged(found.lines().last().unwrap_or_default()));
            }
        }
        Ok(self)
    }

    /// A book that has no file yet is empty.
    pub fn read<T>(path: &Path, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let store = Self::open(path, false).and_then(Self::verified);
        store.and_then(|store| work(&store)).map_err(|error| error.in_file(path))
    }

    /// All that `work` puts is one entry, which it describes. If it fails or puts nothing, the book
    /// stays as it was.
    pub fn write<T>(
        path: &Path,
        mut entry: Entry,
        work: impl FnOnce(&Self, &mut Entry) -> Result<T>,
    ) -> Result<(T, Option<i64>)> {
        let write = || {
            let mut store = Self::open(path, true)?.verified()?;
            store.entry = store.number("SELECT max(id) FROM entries", [])?.unwrap_or(0) + 1;
            let done = work(&store, &mut entry)?;
            if !store.is_changed.get() {
                return Ok((done, None));
            }
            let Entry { time, by, action, what, reason, .. } = entry;
            let token = RandomState::new().hash_one(&time).cast_signed();
            store.connection.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
                params![store.entry, token, time, by, action, what, reason],
            )?;
            store.connection.execute_batch("COMMIT")?;
            Ok((done, Some(store.entry)))
        };
        write().map_err(|error: Error| error.in_file(path))
    }

    /// Drops all that was put so far, and ends the entry.
    pub fn discard(&self) {
        self.is_changed.set(false);
    }

    /// A number that no other book, and no other state of this one, has.
    pub fn token(&self) -> Result<i64> {
        Ok(self.number("SELECT token FROM entries ORDER BY id DESC LIMIT 1", [])?.unwrap_or(0))
    }

    pub fn token_at(path: &Path) -> Result<i64> {
        Self::open(path, false).and_then(|store| store.token()).map_err(|error| error.in_file(path))
    }

    fn number(&self, query: &str, given: impl Params) -> Result<Option<i64>> {
        let mut statement = self.connection.prepare_cached(query)?;
        Ok(statement.query_row(given, |row| row.get(0)).optional()?.flatten())
    }

    /// Those in force that meet a condition on the columns of `facts`, in the order in which they first came.
    pub fn such_that<F: Fact>(&self, condition: &str, given: impl Params) -> Result<Vec<F>> {
        let kind = F::KIND;
        let query = format!(
            "SELECT coalesce(first, id), body, checksum FROM facts WHERE retired IS NULL AND kind = '{kind}' AND {condition}"
        );
        let mut statement = self.connection.prepare_cached(&query)?;
        let rows = statement.query_map(given, |row| <(i64, String, i64)>::try_from(row))?;
        let mut rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
        rows.sort_unstable_by_key(|row| row.0);
        let read = |(_, body, sum): &(i64, String, i64)| match checksum(body) == *sum {
            true => serde_json::from_str(body).map_err(damaged),
            false => Err(damaged(format_args!("a {kind} has changed on the disk"))),
        };
        in_halves(&rows, |rows| rows.iter().map(read).collect())
    }

    pub fn all<F: Fact>(&self) -> Result<Vec<F>> {
        self.such_that("true", [])
    }

    pub fn get<F: Fact>(&self, key: &str) -> Result<Option<F>> {
        Ok(self.such_that("key = ?", [key])?.pop())
    }

    pub fn has_any<F: Fact>(&self) -> Result<bool> {
        let query = "SELECT 1 FROM facts WHERE retired IS NULL AND kind = ? LIMIT 1";
        Ok(self.number(query, [F::KIND])?.is_some())
    }

    /// The latest day up to `until` that a fact of this kind has.
    pub fn last_day<F: Fact>(&self, until: Date) -> Result<Option<Date>> {
        let query = "SELECT max(day) FROM facts WHERE retired IS NULL AND kind = ? AND day <= ?";
        let given = params![F::KIND, until.to_string()];
        let day: Option<String> = self.connection.query_row(query, given, |row| row.get(0))?;
        Ok(day.and_then(|day| day.parse().ok()))
    }

    /// Returns whether the book did not hold just this already.
    pub fn put<F: Fact>(&self, fact: &F) -> Result<bool> {
        let (key, body) = (fact.key(), serde_json::to_string(fact).map_err(damaged)?);
        let (sum, Index { ticket, day, is_tested }) = (checksum(&body), fact.index());
        let query = "SELECT id, coalesce(first, id), checksum FROM facts WHERE retired IS NULL AND kind = ? AND key = ?";
        let old = (self.connection.prepare_cached(query)?)
            .query_row([F::KIND, &key], |row| <(i64, i64, i64)>::try_from(row))
            .optional()?;
        match old {
            Some((.., old_sum)) if old_sum == sum => return Ok(false),
            Some((id, ..)) => {
                let retire = "UPDATE facts SET retired = ? WHERE id = ?";
                self.connection.prepare_cached(retire)?.execute([self.entry, id])?;
            }
            None => {}
        }
        let (first, day) = (old.map(|old| old.1), day.map(|day| day.to_string()));
        self.connection
            .prepare_cached("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)")?
            .execute(params![F::KIND, key, first, ticket, day, is_tested, body, sum, self.entry])?;
        self.is_changed.set(true);
        Ok(true)
    }

    pub fn entries(&self) -> Result<Vec<Entry>> {
        let query = "SELECT id, time, author, action, what, reason, undone_by FROM entries";
        let mut statement = self.connection.prepare(query)?;
        let entries = statement.query_map([], |row| {
            let (entry, time, by, action, what, reason, undone_by) = row.try_into()?;
            Ok(Entry { entry, time, by, action, what, reason, undone_by })
        })?;
        Ok(entries.collect::<rusqlite::Result<_>>()?)
    }

    /// Retires what an entry wrote and brings back what it retired, but for the kinds in `spared`.
    /// If a later entry has built on it, does nothing and returns that one.
    pub fn undo(&self, entry: i64, spared: [&str; 2]) -> Result<Option<i64>> {
        let [one, other] = spared;
        let later = "SELECT max(retired) FROM facts WHERE entry = ?1 AND retired > ?1 AND kind NOT IN (?2, ?3)";
        if let Some(later) = self.number(later, params![entry, one, other])? {
            return Ok(Some(later));
        }
        for change in [
            "UPDATE facts SET retired = ?4 WHERE entry = ?1 AND kind NOT IN (?2, ?3)",
            "UPDATE facts SET retired = NULL WHERE retired = ?1 AND kind NOT IN (?2, ?3) AND entry < ?4",
            "UPDATE entries SET undone_by = ?4 WHERE id = ?1",
        ] {
            self.connection.execute(change, params![entry, one, other, self.entry])?;
        }
        self.is_changed.set(true);
        Ok(None)
    }

    /// What was last worked out from the book, if it has this stamp.
    pub fn cached(&self, stamp: &str) -> Result<Option<String>> {
        let query = "SELECT body, checksum FROM cache WHERE stamp = ?";
        let found = self.connection.query_row(query, [stamp], |row| <(String, i64)>::try_from(row));
        Ok(found.optional()?.filter(|(body, sum)| checksum(body) == *sum).map(|(body, _)| body))
    }

    pub fn cache(path: &Path, stamp: &str, body: &str) -> Result<()> {
        let store = Self::open(path, true)?;
        let keep = "INSERT OR REPLACE INTO cache VALUES (1, ?, ?, ?)";
        store.connection.execute(keep, params![stamp, body, checksum(body)])?;
        Ok(store.connection.execute_batch("COMMIT")?)
    }
}

/// Zero for a file with nothing in it.
fn version_of(connection: &Connection) -> Result<usize> {
    let number = |query: &str| connection.query_row(query, [], |row| row.get::<_, i32>(0));
    let refused = |cause: String| Err(Error::new(ErrorKind::Invalid, cause));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")? as usize) {
        (APPLICATION, version) if (1..=MIGRATIONS.len()).contains(&version) => Ok(version),
        (APPLICATION, version) => refused(format!(
            "the book is of version {version}, from a later mixwright, and is left as it is; upgrade"
        )),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(0),
        _ => refused("this database is no mixwright book, and is left as it is".to_owned()),
    }
}
