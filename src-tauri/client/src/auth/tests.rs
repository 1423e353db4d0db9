//! Tests the timing of logins, on a paused clock.

use std::sync::{
    Barrier,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use futures_util::future::{BoxFuture, join_all};
use kubetend_common::clock::now_ms;
use tokio::time::{sleep, timeout};

use super::{login::Issuer, *};

const SECOND: Duration = Duration::from_secs(1);

/// An issuer that takes ten seconds, and returns a token that lasts `lifetime_seconds` seconds.
struct SlowIssuer {
    runs: Arc<AtomicUsize>,
    lifetime_seconds: i64,
}

impl Issuer for SlowIssuer {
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
            Ok(Credential { expires_at: Some(now_ms() + self.lifetime_seconds * 1000), ..Credential::bearer("token") })
        })
    }
}

/// An issuer whose first run is slow to drop, as a real process is slow to terminate. The drop waits at the barrier
/// twice: once to show that it has begun, and once for permission to finish.
struct SlowToDropIssuer(Mutex<Option<Arc<Barrier>>>);

impl Drop for SlowToDropIssuer {
    fn drop(&mut self) {
        if let Some(barrier) = self.0.get_mut() {
            barrier.wait();
            barrier.wait();
        }
    }
}

impl Issuer for SlowToDropIssuer {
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

/// Returns an `Auth` with a [`SlowIssuer`] issuer, its login, and a function that counts the runs.
fn setup(lifetime_seconds: i64, timeout_seconds: u32) -> (Auth, Arc<Login>, impl Fn() -> usize) {
    kubetend_common::clock::follow_tokio();
    let runs = Arc::new(AtomicUsize::new(0));
    let login = Login::new(
        Box::new(SlowIssuer { runs: runs.clone(), lifetime_seconds }),
        timeout_seconds * SECOND,
        Arc::new(|| {}),
    );
    (Auth::with_login("prod", &Credentials::default(), Some(login.clone())), login, move || runs.load(SeqCst))
}

async fn error_code(auth: &Auth, requester: RequestOrigin) -> Option<ErrorCode> {
    auth.credential(&requester).await.err().map(|error| error.code)
}

#[tokio::test(start_paused = true)]
async fn requests_share_one_run_until_its_credential_expires() {
    let (auth, _, runs) = setup(900, 300);
    assert!(join_all((0..20).map(|_| auth.credential(&RequestOrigin::User))).await.iter().all(Result::is_ok));
    sleep(899 * SECOND).await;
    assert_eq!(error_code(&auth, RequestOrigin::Background).await, None);
    assert_eq!(runs(), 1);
    sleep(2 * SECOND).await;
    assert_eq!(error_code(&auth, RequestOrigin::Background).await, Some(ErrorCode::LoginNeeded));
    assert_eq!(runs(), 1);
    assert_eq!(error_code(&auth, RequestOrigin::User).await, None);
    assert_eq!(runs(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_credential_that_is_issued_expired_is_used_for_a_minute() {
    let (auth, _, runs) = setup(-3600, 300);
    for (wait, expected_runs) in [(0, 1), (59, 1), (2, 2)] {
        sleep(wait * SECOND).await;
        assert_eq!(error_code(&auth, RequestOrigin::User).await, None);
        assert_eq!(runs(), expected_runs);
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_that_times_out_is_not_repeated_until_a_retry() {
    let (auth, _, runs) = setup(900, 5);
    let start = Instant::now();
    let error = auth.credential(&RequestOrigin::User).await.err().unwrap();
    assert_eq!(error.message, "the login plugin slow did not finish in 5 s\nEnter ABCD");
    assert_eq!(start.elapsed().as_secs(), 5);
    sleep(86_400 * SECOND).await;
    assert_eq!(error_code(&auth, RequestOrigin::User).await, Some(ErrorCode::LoginFailed));
    assert_eq!(runs(), 1);
    auth.retry();
    assert_eq!(error_code(&auth, RequestOrigin::User).await, Some(ErrorCode::LoginFailed));
    assert_eq!(runs(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_run_is_listed_while_a_request_waits_for_it() {
    let (auth, login, _) = setup(900, 300);
    let mut waiting = Box::pin(error_code(&auth, RequestOrigin::User));
    timeout(SECOND, &mut waiting).await.unwrap_err();
    let info = login.info().unwrap();
    assert_eq!(info.contexts, ["prod"]);
    assert_eq!(info.prompt.output, "Enter ABCD");
    auth.cancel_waits();
    assert_eq!(waiting.await, Some(ErrorCode::Stopped));
    assert_eq!(login.info(), None);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_starts_while_the_previous_is_being_dropped_stays_listed() {
    let barrier = Arc::new(Barrier::new(2));
    let login =
        Login::new(Box::new(SlowToDropIssuer(Mutex::new(Some(barrier.clone())))), 300 * SECOND, Arc::new(|| {}));
    let wait = |context: &'static str| {
        let login = login.clone();
        Box::pin(async move { login.credential(context, &RequestOrigin::User).await.is_ok() })
    };
    let mut first = wait("prod");
    let mut second = wait("staging");
    timeout(SECOND, &mut first).await.unwrap_err();
    let dropping = std::thread::spawn(|| drop(first));
    barrier.wait();
    timeout(SECOND, &mut second).await.unwrap_err();
    barrier.wait();
    dropping.join().unwrap();
    timeout(SECOND, &mut second).await.unwrap_err();
    let info = login.info().unwrap();
    assert_eq!(info.contexts, ["staging"]);
    assert_eq!(info.prompt.output, "Enter ABCD");
}

#[tokio::test(start_paused = true)]
async fn a_rejected_fresh_credential_is_reused_and_starts_no_login_while_401s_continue() {
    let (auth, _, runs) = setup(900, 300);
    let credential = async || auth.credential(&RequestOrigin::User).await.unwrap();
    auth.on_accepted(&*credential().await);
    auth.on_rejected(&credential().await).unwrap();
    // For an hour, far past its expiry, every attempt is rejected.
    for _ in 0..60 {
        assert_eq!(auth.on_rejected(&credential().await).unwrap_err().code, ErrorCode::Unauthorized);
        sleep(60 * SECOND).await;
    }
    assert_eq!(runs(), 2);
}

#[tokio::test(start_paused = true)]
async fn one_api_that_always_answers_401_starts_no_login_and_a_later_revocation_starts_one() {
    let (auth, _, runs) = setup(86_400, 300);
    let credential = async || auth.credential(&RequestOrigin::User).await.unwrap();
    for _ in 0..60 {
        auth.on_rejected(&credential().await).unwrap_err();
        auth.on_accepted(&*credential().await);
        sleep(60 * SECOND).await;
    }
    assert_eq!(runs(), 1);
    sleep(LOGIN_COOLDOWN).await;
    auth.on_rejected(&credential().await).unwrap();
    assert_eq!(credential().await.serial, 2);
    assert_eq!(runs(), 2);
}

#[test]
fn a_secret_that_contains_another_is_masked_whole() {
    assert_eq!(scrub("hunter2-long, hunter2".into(), ["hunter2", "hunter2-long"]), "•••, •••");
}
