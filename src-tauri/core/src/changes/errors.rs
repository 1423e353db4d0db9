//! Tells from a request's error whether the write may have been applied.

use kubetend_common::{Error, ErrorCode, ErrorDetail};

/// Whether the server has rejected this one request, so that others may still succeed.
pub fn is_refusal(error: &Error) -> bool {
    match error.detail {
        Some(ErrorDetail::HttpStatus(401)) => false,
        Some(ErrorDetail::HttpStatus(..500)) => true,
        // Admission comes before storage.
        Some(ErrorDetail::HttpStatus(500)) => {
            error.message.contains("webhook") && !error.message.contains("conversion")
        }
        _ => matches!(error.code, ErrorCode::Conflict | ErrorCode::InvalidArgument | ErrorCode::NotFound),
    }
}

/// Whether a write that failed with this error may have been applied anyway.
pub fn is_answer_lost(error: &Error) -> bool {
    use ErrorCode::{Internal, LimitExceeded, Server, Stopped, Timeout, Unreachable};
    !is_refusal(error) && matches!(error.code, Unreachable | Timeout | Server | Stopped | LimitExceeded | Internal)
}
