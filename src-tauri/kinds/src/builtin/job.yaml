name: A failed Job names its reason and its pod
resource: jobs.batch
object:
  kind: Job
  spec:
    {
      completions: 1,
      parallelism: 1,
      backoffLimit: 2,
      activeDeadlineSeconds: 60,
      selector: { matchLabels: { job: a } },
    }
  status: { failed: 3, conditions: [{ type: Failed, status: 'True', reason: BackoffLimitExceeded }] }
cluster:
  pods:
    - metadata: { name: web-1, labels: { job: a }, ownerReferences: [{ kind: Job, name: web, controller: true }] }
      spec: { containers: [{ name: web }] }
      status: { phase: Failed, containerStatuses: [{ name: web, state: { terminated: { exitCode: 3 } } }] }
issue: 'Bad: has failed'
health: "Bad: Failed: BackoffLimitExceeded\nPod web-1 exited with code 3"
facts: ['Pod statuses: 3 failed [0%]', 'Completions: 1', 'Parallelism: 1', 'Backoff limit: 2', 'Active deadline: 60s']
---
name: A completed Job
resource: jobs.batch
object: { status: { succeeded: 1, conditions: [{ type: Complete, status: 'True' }] } }
health: 'Done: Completed'
verdict: Healthy
---
name: A running Job
resource: jobs.batch
object: { status: { active: 2, succeeded: 1 } }
health: 'Good: Running'
facts: ['Pod statuses: 2 active · 1 succeeded']
