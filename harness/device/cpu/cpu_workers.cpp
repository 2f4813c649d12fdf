#include "device/cpu/cpu_workers.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

int residency_worker_count() { return tbb::this_task_arena::max_concurrency(); }

const char *residency_worker_library() { return TBB_runtime_version(); }

void residency_run_tasks(long tasks, ResidencyTask *run, void *context) {
  tbb::parallel_for(
      0L, tasks,
      [&](long task) { run(context, task, tbb::this_task_arena::current_thread_index()); },
      tbb::simple_partitioner{});
}
