//! Lists the warnings that are about whole runs, each only once.

use crate::analysis::{MergedRuns, RunResults};
use crate::model::NoticeKind;
use crate::report::append::{comma_separated, push_unique};
use crate::report::html::markup::{Escaped, Prose, note_class, shortened};
use crate::report::notes::{Level, Notes, UNFINISHED_RUN};

/// Returns an `<li>` element for each distinct alarm, and one for each other warning.
pub(super) fn list_items(merged: &MergedRuns<'_>) -> (Vec<String>, Vec<String>) {
    let mut alerts = Notes::default();
    for source in &merged.sources {
        let run = source.run;
        for notice in &run.notices {
            let level = match notice.kind {
                NoticeKind::Added | NoticeKind::Removed => continue,
                NoticeKind::Unoptimized => Level::Alarm,
                NoticeKind::SingleProcess | NoticeKind::Unexplained => Level::Note,
                _ => Level::Warning,
            };
            add_alert(
                &mut alerts,
                level,
                &notice.message,
                run,
                notice.case.as_deref(),
            );
        }
        if !run.complete {
            add_alert(&mut alerts, Level::Warning, UNFINISHED_RUN, run, None);
        }
    }
    alerts.sort_by_level();
    let (mut alarms, mut warnings) = (Vec::new(), Vec::new());
    for alert in &alerts.0 {
        let items = match alert.level {
            Level::Alarm => &mut alarms,
            _ => &mut warnings,
        };
        items.push(format!(
            "<li class={}>{} <span class=faint>{}</span></li>",
            note_class(alert.level),
            Prose(&alert.message),
            Escaped(&shortened(&comma_separated(&alert.subjects), 120))
        ));
    }
    (alarms, warnings)
}

/// Adds a warning about `case`, or about the run's whole suite if there is no case. A message is
/// listed only once, at the level that it had first.
#[inline(never)]
fn add_alert(
    alerts: &mut Notes,
    level: Level,
    message: &str,
    run: &RunResults,
    case: Option<&str>,
) {
    let earlier = alerts.0.iter().find(|alert| alert.message == message);
    let alert = alerts.find_or_add(earlier.map_or(level, |alert| alert.level), message);
    let subject = case.map_or_else(|| run.suite().to_string(), str::to_owned);
    if !subject.is_empty() {
        push_unique(&mut alert.subjects, subject);
    }
}
