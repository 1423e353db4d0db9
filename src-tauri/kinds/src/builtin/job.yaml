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
health: 'Bad: It has failed with BackoffLimitExceeded: web-1 exited with code 3'
facts: ['Pods: 3 failed', 'Completions: 1', 'Parallelism: 1', 'Retries: 2', 'Deadline in s: 60']
---
name: A completed Job
resource: jobs.batch
object: { status: { succeeded: 1, conditions: [{ type: Complete, status: 'True' }] } }
health: 'Done: It has completed'
verdict: Healthy
---
name: A running Job
resource: jobs.batch
object: { status: { active: 2, succeeded: 1 } }
health: 'Good: It is running'
facts: ['Pods: 2 running, 1 succeeded']
