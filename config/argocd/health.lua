-- Argo CD's health check for all four kinds. It needs none of Lua's optional libraries.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for the operator to see this spec" }
end

local conditions = {}
for _, condition in ipairs(status.conditions) do
  conditions[condition.type] = condition
end
local ready = conditions.Ready
local restingOnRequest = { Paused = true, Hibernated = true, Suspended = true, Cancelled = true }

-- What is left is stalled, or unhealthy with nothing for the operator to do.
local health = "Degraded"
if ready.status == "True" then
  health = "Healthy"
elseif conditions.Reconciling.status == "True" then
  health = "Progressing"
elseif restingOnRequest[ready.reason] then
  health = "Suspended"
end
return { status = health, message = status.message or ready.message }
