# A share is judged only on enough events: that is the clause after `and`.
groups:
  - name: evenmatch-service
    rules:
      - alert: EvenmatchDown
        # A stopped container leaves DNS, and with it goes its `up` series.
        expr: absent(up{job="evenmatch"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica can be scraped.
          action: >-
            Check that the service is running, and read its log. If Prometheus's targets page shows
            401, the service is up and Prometheus needs a new reader token.

      - alert: EvenmatchReplicaDown
        expr: up{job="evenmatch"} == 0 and on (job) up == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} cannot be scraped, though others can.
          action: Read its log, and restart it. A replica holds no state.

      - alert: EvenmatchReplicaRestarting
        expr: changes(evenmatch_process_start_time_seconds[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} has restarted {{ $value }} times in 15 minutes.
          action: Read the end of its log before each start, and compare its memory with its limit.

      - alert: EvenmatchStoreDown
        expr: evenmatch_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Replica {{ $labels.instance }} cannot write to the store, so its calls fail.
          action: >-
            Check that the store is running, and has memory and disk left. Service resumes by
            itself once it takes writes.

      - alert: EvenmatchDataLost
        # Replicas that restart with the store take it for a new one, but Prometheus remembers.
        expr: |
          max by (game) (evenmatch_data_lost) == 1
          or min by (game) (evenmatch_data_start_time_seconds)
            > min by (game) (min_over_time(evenmatch_data_start_time_seconds[1d]))
        labels: {severity: critical}
        annotations:
          summary: The store has lost data of {{ $labels.game }}.
          action: >-
            Run `evenmatch import FILE --restore` on the latest export. Play can go on meanwhile. If
            there is no export, run `evenmatch games accept-loss GAME`.

      - alert: EvenmatchEventsNotWritten
        expr: evenmatch_events_failing == 1 or increase(evenmatch_lost_events_total[15m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} cannot write events, or has lost some. Play goes on.
          action: >-
            Its log gives the cause. Make room on the disk of --events, or bring the folder back.
            Writing resumes by itself. Do not restart it first: it holds the lines that are waiting.

      - alert: EvenmatchCallsFailing
        # Anyone can bring a player key from another store, so that refusal does not count.
        expr: |
          (
            sum(increase(evenmatch_failed_calls_total{code=~"internal|unavailable|aborted"}[5m]))
              - (sum(increase(evenmatch_refusals_total{reason="STORE_LOST_DATA"}[5m])) or vector(0))
            >= 20
          ) / sum(increase(evenmatch_calls_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail through no fault of the caller."
          action: >-
            See "Errors by code". For unavailable, check the store. For internal, the log has the
            cause. For aborted, send each busy population's calls to one replica.

      - alert: EvenmatchCallsShed
        expr: |
          sum(rate(evenmatch_failed_calls_total{code="resource_exhausted"}[5m]))
            / sum(rate(evenmatch_calls_total[5m])) > 0.05
          and sum(increase(evenmatch_failed_calls_total{code="resource_exhausted"}[5m])) >= 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls are shed or rate-limited."
          action: >-
            If latency or CPU is high too, add replicas or check the store. Otherwise callers are
            past a rate limit: batch their calls, or raise --player-rate or --sign-in-rate.

      - alert: EvenmatchCallsDenied
        expr: |
          sum(rate(evenmatch_failed_calls_total{code=~"unauthenticated|permission_denied"}[5m]))
            / sum(rate(evenmatch_calls_total[5m])) > 0.2
          and sum(increase(evenmatch_failed_calls_total{code=~"unauthenticated|permission_denied"}[5m])) >= 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls have no valid key or token."
          action: >-
            After a change of key, set EVENMATCH_OLD_ADMIN_KEY until callers have new tokens. Check
            that all replicas have the same keys.

      - alert: EvenmatchCallsSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(evenmatch_call_duration_seconds_bucket{method=~"Sync|Spawn|Report|BeginEncounter|EndEncounter"}[5m]))) > 0.25
          and sum(increase(evenmatch_call_duration_seconds_count{method=~"Sync|Spawn|Report|BeginEncounter|EndEncounter"}[5m])) >= 500
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One game call in a hundred takes {{ $value | humanizeDuration }} or more.
          action: If a replica uses nearly a whole core, add replicas. Otherwise check the store.

      - alert: EvenmatchRecordDamaged
        # One is enough, since that player cannot play. The second half catches a failure that came
        # before a replica's first scrape, which increase() cannot see.
        expr: |
          increase(evenmatch_failed_calls_total{code="data_loss"}[15m]) > 0
          or (
            evenmatch_failed_calls_total{code="data_loss"} > 0
            and on (job, instance) time() - evenmatch_process_start_time_seconds < 900
          )
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.instance }} met a record that it cannot read.
          action: >-
            Its log names the record, and only that owner's calls fail. If a newer version wrote
            it, finish the upgrade. Otherwise restore it, or delete that player.

  - name: evenmatch-games
    interval: 1m
    rules:
      - alert: EvenmatchReportsInvalid
        expr: |
          (
            sum by (game, species) (rate(evenmatch_ignored_outcomes_total{status="invalid"}[15m]))
              > 0.05 * sum by (game, species) (rate(evenmatch_outcomes_total[15m]))
            and sum by (game, species) (increase(evenmatch_ignored_outcomes_total{status="invalid"}[15m])) >= 50
          ) or (
            sum by (game) (rate(evenmatch_ignored_results_total{status="invalid"}[15m]))
              > 0.05 * sum by (game) (rate(evenmatch_results_total[15m]))
            and sum by (game) (increase(evenmatch_ignored_results_total{status="invalid"}[15m])) >= 50
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.game }} sends invalid reports, from which nothing is learned."
          action: >-
            A build and the game file disagree, often on a stat's name. Each receipt's message says
            what is wrong.

      - alert: EvenmatchWinRateOffTarget
        # Over 400 encounters, luck moves a win rate by 0.025 at most, as a standard deviation.
        expr: |
          abs(
            sum by (game) (rate(evenmatch_wins_total[1h])) - sum by (game) (rate(evenmatch_target_wins_total[1h]))
          ) / sum by (game) (rate(evenmatch_counted_encounters_total[1h])) > 0.1
          and sum by (game) (increase(evenmatch_counted_encounters_total[1h])) >= 400
          unless on (game) max_over_time(evenmatch_uses_defaults[1h]) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Players of {{ $labels.game }} miss the target by {{ $value | humanizePercentage }}.
          action: >-
            If the predicted rate misses it too, levels are fixed, pinned or saturated: free them,
            or widen the range. If not, check that the build applies the knobs and reports results
            rightly. Switch the game to its defaults if players are suffering.

      - alert: EvenmatchRangeSaturated
        expr: |
          sum by (game, saturated) (rate(evenmatch_encounters_total{saturated!="no"}[1h]))
            / on (game) group_left sum by (game) (rate(evenmatch_encounters_total[1h])) > 0.25
          and on (game) sum by (game) (increase(evenmatch_encounters_total[1h])) >= 400
          unless on (game) max_over_time(evenmatch_uses_defaults[1h]) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            In {{ $value | humanizePercentage }} of encounters, {{ $labels.game }} is
            {{ $labels.saturated }} at every level allowed.
          action: >-
            For too_hard, make level 0 easier or lower the floor. For too_easy, make level 1 harder
            or raise the ceiling. Widen the knobs' ranges and the traits' scales.

      - alert: EvenmatchDiversityCollapsed
        expr: |
          sum by (game, species) (rate(evenmatch_dominated_wheels_total[1h]))
            / sum by (game, species) (rate(evenmatch_effective_families_count[1h])) > 0.5
          and sum by (game, species) (increase(evenmatch_effective_families_count[1h])) >= 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most players of {{ $labels.game }} meet one family of {{ $labels.species }}.
          action: >-
            Use adaptive selection, and check that deaths are reported: a population that hears of
            none keeps the families of its templates. Put a trait that always helps in a trade-off.

      - alert: EvenmatchLeftOnDefaults
        expr: max by (game) (evenmatch_uses_defaults) == 1
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.game }} has been on its defaults for six hours, and adapts to no one."
          action: Switch it back once the trouble is over.
