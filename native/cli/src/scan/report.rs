//! What a scan says on standard error: its progress, and `--explain`.

use std::io::{self, Write};

use crampon_host::{Metric, Metrics};
use crampon_table::{FileCounts, PlanSummary};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::splits::{Splits, bytes_of};

/// A bar that counts the bytes of finished splits, and is wiped when it is dropped.
pub fn progress_bar(all: Splits) -> ProgressBar {
    let total = all.flatten().fold(0, |total: u64, split| total.saturating_add(bytes_of(&split)));
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% of {total_bytes}, {msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn explain(plan: Option<PlanSummary>, metrics: &Metrics) -> io::Result<()> {
    let mut lines = Vec::new();
    if let Some(plan) = plan {
        lines.push(("manifests-read".to_owned(), plan.manifests_read));
        lines.push(("manifests-pruned".to_owned(), plan.manifests_pruned));
        for (kind, counts) in [("data-files", plan.data_files), ("delete-files", plan.delete_files)] {
            let FileCounts { kept, pruned_by_partition, pruned_by_statistics, .. } = counts;
            lines.push((format!("{kind}-kept"), kept));
            lines.push((format!("{kind}-pruned-by-partition"), pruned_by_partition));
            lines.push((format!("{kind}-pruned-by-statistics"), pruned_by_statistics));
        }
    }
    lines.extend(Metric::ALL.map(|metric| (metric.name().to_owned(), metrics.get(metric))));
    let width = lines.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut output = io::stderr().lock();
    lines.iter().try_for_each(|(name, count)| writeln!(output, "{name:width$}  {count:>12}"))
}
