// Package bench holds twelve kernels that stand for common kinds of work, with
// tests that run them from source to result and benchmarks that time them.
//
// kernels/jobs.json gives each kernel's full-size job: its workgroups, its push
// constants as TYPE:VALUE, and its buffers as zero:BYTES or as
// TYPE:COUNT:LOW:HIGH for random values. "check" is for comparing with another
// implementation: the binding, its type, the relative tolerance, and the share
// of elements that may miss it.
package bench
