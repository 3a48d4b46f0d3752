package kube

// CheckJob is the type of a check that runs as a Kubernetes Job.
const CheckJob = "k8s/job@v1"
