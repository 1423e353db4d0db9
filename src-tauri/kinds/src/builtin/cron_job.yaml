name: A CronJob is judged by its newest finished Job
resource: cronjobs.batch
object:
  metadata: { uid: u1 }
  spec:
    schedule: '0 * * * *'
    timeZone: Etc/UTC
    concurrencyPolicy: Forbid
    jobTemplate: { spec: { template: { spec: { containers: [{ name: report, image: 'report:1' }] } } } }
cluster:
  jobs.batch:
    - metadata: { name: old, creationTimestamp: '2030-01-01T09:00:00Z', ownerReferences: [{ uid: u1 }] }
      status: { completionTime: '2030-01-01T09:01:00Z' }
    - metadata: { name: last, creationTimestamp: '2030-01-01T10:00:00Z', ownerReferences: [{ uid: u1 }] }
      status: { conditions: [{ type: Failed, status: 'True' }] }
    - kind: Job
      metadata: { name: running, creationTimestamp: '2030-01-01T11:00:00Z', ownerReferences: [{ uid: u1 }] }
health: 'Bad: The last Job, last, has failed'
facts:
  - 'Schedule: 0 * * * *'
  - 'Time zone: Etc/UTC'
  - 'Concurrency policy: Forbid'
  - 'Jobs / old: completed'
  - 'Container report / Image: report:1'
---
name: A suspended CronJob
resource: cronjobs.batch
object: { spec: { suspend: true } }
health: 'Done: No Jobs are scheduled until it is resumed'
---
name: A failed Job that is being deleted has not completed
resource: cronjobs.batch
object: { metadata: { uid: u1 } }
cluster:
  jobs.batch:
    - metadata: { name: last, deletionTimestamp: '2030-01-01T11:59:59Z', ownerReferences: [{ uid: u1 }] }
      status: { conditions: [{ type: Failed, status: 'True' }] }
health: 'Bad: The last Job, last, has failed'
---
name: A failed Job does not count after a success whose Job was deleted
resource: cronjobs.batch
object: { metadata: { uid: u1 }, status: { lastSuccessfulTime: '2030-01-01T11:00:00Z' } }
cluster:
  jobs.batch:
    - metadata: { name: old, creationTimestamp: '2030-01-01T10:00:00Z', ownerReferences: [{ uid: u1 }] }
      status: { conditions: [{ type: Failed, status: 'True' }] }
health: 'Good: The last Job completed'
---
name: A CronJob that has missed its run, in its own time zone
resource: cronjobs.batch
object: { spec: { schedule: '0 9 * * *', timeZone: Asia/Tokyo }, status: { lastScheduleTime: '2029-12-31T00:00:00Z' } }
issue: 'Bad: has missed its scheduled run'
health: "Bad: Has missed its scheduled run\nA Job was due at 2030-01-01 00:00 UTC."
---
name: A CronJob that is not due yet
resource: cronjobs.batch
object:
  {
    spec: { schedule: '0/20 13 * * MON-SAT' },
    status: { lastScheduleTime: '2029-12-31T13:40:00Z', lastSuccessfulTime: '2029-12-31T13:40:30Z' },
  }
health: 'Good: The last Job completed'
---
name: A controller in another time zone gives no false alarm
resource: cronjobs.batch
object:
  {
    spec: { schedule: '0 9 * * *' },
    status: { lastScheduleTime: '2030-01-01T00:00:00Z', lastSuccessfulTime: '2030-01-01T00:00:30Z' },
  }
health: 'Good: The last Job completed'
---
name: A CronJob that its own Job holds up
resource: cronjobs.batch
object:
  spec: { schedule: '@hourly', concurrencyPolicy: Forbid }
  status: { lastScheduleTime: '2030-01-01T09:00:00Z', active: [{ name: stuck }] }
issue: 'Bad: has missed its scheduled run, because its last Job has not ended and its concurrencyPolicy is Forbid'
health: "Bad: Has missed its scheduled run, because its last Job has not ended and its concurrencyPolicy is Forbid\nA Job was due at 2030-01-01 10:00 UTC."
---
name: A failed Job still counts after its TTL has deleted it
resource: cronjobs.batch
object: { status: { lastScheduleTime: '2030-01-01T11:00:00Z', lastSuccessfulTime: '2030-01-01T10:01:00Z' } }
health: "Bad: Did not succeed in its last run\nThat Job has been deleted."
