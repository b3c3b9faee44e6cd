/** A figure's health bar or wound pips, depending on the match's damage system. */

import { type Figure, type State, WOUND_SYSTEMS } from "../protocol/messages.ts";
import { formatCount } from "../text/format.ts";

export function usesWoundSystem(state: State): boolean {
  return WOUND_SYSTEMS.includes(state.options.system.type);
}

export function describeHealth(state: State, figure: Figure): string {
  if (!usesWoundSystem(state)) return `Health ${figure.health}/${figure.profile.health}`;
  if (figure.wounds.length === 0) return "Unhurt";
  // The server's condition labels name each worse wound, such as "left leg disabled".
  const lightWoundCount = figure.wounds.filter(({ grade }) => grade === "light").length;
  return lightWoundCount > 0 ? formatCount(lightWoundCount, "light wound") : "Badly hurt";
}

export function getHealthFraction({ health, profile }: Figure): number {
  return Math.min(1, Math.max(0, health / profile.health));
}

export function getHealthBand(figure: Figure): string {
  const fraction = getHealthFraction(figure);
  return fraction > 2 / 3 ? "high" : fraction > 1 / 3 ? "medium" : "low";
}

export function HealthDisplay({ state, figure }: { state: State; figure: Figure }) {
  if (usesWoundSystem(state)) {
    return (
      <span class="health-display has-wound-pips">
        <span class="wound-pips">
          {figure.wounds.map(({ grade }, index) => (
            <i key={index} class="wound-pip" data-grade={grade} />
          ))}
        </span>
        {describeHealth(state, figure)}
      </span>
    );
  }
  return (
    <span class="health-display">
      <span class="health-bar" data-health-level={getHealthBand(figure)}>
        <i style={{ width: `${getHealthFraction(figure) * 100}%` }} />
      </span>
      <span class="visually-hidden">Health</span> {figure.health}/{figure.profile.health}
    </span>
  );
}
