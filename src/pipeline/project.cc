#include "pipeline/project.h"

namespace haul {

Result<const Pipeline*> Project::Find(const std::string& name, const std::string& asker) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = pipelines_.find(name); known != pipelines_.end()) return &known->second;
  const Definition definition = HAUL_TRY(factory.Find(Resource::kPipeline, name, asker));
  if (!pipelines_.contains(definition.name)) {
    pipelines_.emplace(definition.name, Pipeline::Read(definition, factory));
  }
  return &pipelines_.at(definition.name);
}

}  // namespace haul
