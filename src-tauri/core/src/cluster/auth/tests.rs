//! The timing of logins, on a paused clock.

use std::sync::{
    Barrier,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use futures_util::future::{BoxFuture, join_all};
use tokio::time::{sleep, timeout};

use super::{login::Issuer, *};
use crate::util::now_ms;

const SECOND: Duration = Duration::from_secs(1);

/// Takes ten seconds, and gives a token that lasts `life` seconds.
struct Slow {
    runs: Arc<AtomicUsize>,
    life: i64,
}

impl Issuer for Slow {
    fn name(&self) -> String {
        "slow".into()
    }

    fn is_interactive(&self) -> bool {
        true
    }

    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(async move {
            self.runs.fetch_add(1, SeqCst);
            show("Enter ABCD".into());
            sleep(10 * SECOND).await;
            Ok(Credential { expires_at: Some(now_ms() + self.life * 1000), ..Credential::bearer("token") })
        })
    }
}

/// Its first run takes until the second meeting at this barrier to be dropped, as ending a process takes time.
struct Lingering(Mutex<Option<Arc<Barrier>>>);

impl Drop for Lingering {
    fn drop(&mut self) {
        if let Some(barrier) = self.0.get_mut() {
            barrier.wait();
            barrier.wait();
        }
    }
}

impl Issuer for Lingering {
    fn name(&self) -> String {
        "lingering".into()
    }

    fn is_interactive(&self) -> bool {
        true
    }

    fn issue<'a>(&'a self, show: &'a (dyn Fn(String) + Sync)) -> BoxFuture<'a, Result<Credential>> {
        Box::pin(async move {
            let _process = Self(Mutex::new(self.0.lock().take()));
            show("Enter ABCD".into());
            std::future::pending().await
        })
    }
}

fn auth(life: i64, limit: u32) -> (Auth, Arc<Login>, impl Fn() -> usize) {
    let runs = Arc::new(AtomicUsize::new(0));
    let login = Login::new(Box::new(Slow { runs: runs.clone(), life }), limit * SECOND, Arc::new(|| {}));
    (Auth::with("prod", &Credentials::default(), Some(login.clone())), login, move || runs.load(SeqCst))
}

async fn code(auth: &Auth, requester: RequestOrigin) -> Option<ErrorCode> {
    auth.credential(&requester).await.err().map(|error| error.code)
}

#[tokio::test(start_paused = true)]
async fn one_run_serves_all_until_its_credential_expires() {
    let (auth, _, runs) = auth(900, 300);
    assert!(join_all((0..20).map(|_| auth.credential(&RequestOrigin::User))).await.iter().all(Result::is_ok));
    sleep(899 * SECOND).await;
    assert_eq!((code(&auth, RequestOrigin::Background).await, runs()), (None, 1));
    sleep(2 * SECOND).await;
    assert_eq!((code(&auth, RequestOrigin::Background).await, runs()), (Some(ErrorCode::LoginNeeded), 1));
    assert_eq!((code(&auth, RequestOrigin::User).await, runs()), (None, 2));
}

#[tokio::test(start_paused = true)]
async fn a_credential_that_is_born_expired_lasts_a_minute() {
    let (auth, _, runs) = auth(-3600, 300);
    for (wait, expected) in [(0, 1), (59, 1), (2, 2)] {
        sleep(wait * SECOND).await;
        assert_eq!((code(&auth, RequestOrigin::User).await, runs()), (None, expected));
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_that_times_out_is_not_repeated_until_a_retry() {
    let (auth, _, runs) = auth(900, 5);
    let start = Instant::now();
    let error = auth.credential(&RequestOrigin::User).await.err().unwrap();
    assert_eq!(
        (&*error.message, start.elapsed().as_secs()),
        ("the login plugin slow did not finish in 5 s\nEnter ABCD", 5)
    );
    sleep(86_400 * SECOND).await;
    assert_eq!((code(&auth, RequestOrigin::User).await, runs()), (Some(ErrorCode::LoginFailed), 1));
    auth.retry();
    assert_eq!((code(&auth, RequestOrigin::User).await, runs()), (Some(ErrorCode::LoginFailed), 2));
}

#[tokio::test(start_paused = true)]
async fn a_run_is_listed_for_as_long_as_someone_waits() {
    let (auth, login, _) = auth(900, 300);
    let mut waiting = Box::pin(code(&auth, RequestOrigin::User));
    timeout(SECOND, &mut waiting).await.unwrap_err();
    let info = login.info().unwrap();
    assert_eq!((info.contexts, &*info.prompt.output), (vec!["prod".to_owned()], "Enter ABCD"));
    auth.cancel_waits();
    assert_eq!((waiting.await, login.info()), (Some(ErrorCode::Stopped), None));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_starts_while_the_last_is_ending_stays_listed() {
    let barrier = Arc::new(Barrier::new(2));
    let login = Login::new(Box::new(Lingering(Mutex::new(Some(barrier.clone())))), 300 * SECOND, Arc::new(|| {}));
    let wait = |context: &'static str| {
        let login = login.clone();
        Box::pin(async move { login.credential(context, &RequestOrigin::User).await.is_ok() })
    };
    let (mut first, mut second) = (wait("prod"), wait("staging"));
    timeout(SECOND, &mut first).await.unwrap_err();
    let ending = std::thread::spawn(|| drop(first));
    barrier.wait();
    timeout(SECOND, &mut second).await.unwrap_err();
    barrier.wait();
    ending.join().unwrap();
    timeout(SECOND, &mut second).await.unwrap_err();
    let listed = login.info().map(|info| (info.contexts, info.prompt.output));
    assert_eq!(listed, Some((vec!["staging".to_owned()], "Enter ABCD".to_owned())));
}

#[tokio::test(start_paused = true)]
async fn a_refused_fresh_credential_is_kept_and_starts_no_login_while_refusals_go_on() {
    let (auth, _, runs) = auth(900, 300);
    let send = async || auth.credential(&RequestOrigin::User).await.unwrap();
    auth.accepted(&*send().await);
    auth.refused(&send().await).unwrap();
    // For an hour, far past its expiry, every try is refused.
    for _ in 0..60 {
        assert_eq!(auth.refused(&send().await).unwrap_err().code, ErrorCode::Unauthorized);
        sleep(60 * SECOND).await;
    }
    assert_eq!(runs(), 2);
}

#[tokio::test(start_paused = true)]
async fn one_api_that_always_answers_401_starts_no_login_and_a_later_revocation_starts_one() {
    let (auth, _, runs) = auth(86_400, 300);
    let send = async || auth.credential(&RequestOrigin::User).await.unwrap();
    for _ in 0..60 {
        auth.refused(&send().await).unwrap_err();
        auth.accepted(&*send().await);
        sleep(60 * SECOND).await;
    }
    assert_eq!(runs(), 1);
    sleep(PROBATION).await;
    auth.refused(&send().await).unwrap();
    assert_eq!((send().await.serial, runs()), (2, 2));
}
