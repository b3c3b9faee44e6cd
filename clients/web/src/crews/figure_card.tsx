/** A figure's card: heading, conditions, stats, gear, powers and wounds. */

import { CREATURES, type Figure, type Power } from "../protocol/messages.ts";
import { useUi } from "../store/context.ts";
import { capitalizeText, formatCount, formatInches, formatSigned } from "../text/format.ts";
import { FigureIcon } from "./figure_badge.tsx";
import { HealthDisplay } from "./health_display.tsx";
import { WoundDiagram } from "./wound_diagram.tsx";

export function FigureHeading({ figure }: { figure: Figure }) {
  const state = useUi().drawnState.value;
  const isActive = state.turn.active === figure.id;
  return (
    <header class="figure-heading">
      <FigureIcon figure={figure} />
      <div>
        <h3>{figure.profile.name}</h3>
        <span class="hint">
          {describeRole(figure)}
          {isActive && ` · ${formatCount(figure.actions, "action")} left`}
        </span>
      </div>
      <HealthDisplay state={state} figure={figure} />
      <ConditionTags figure={figure} />
    </header>
  );
}

function describeRole({ seat, profile: { role, traits } }: Figure): string {
  return seat === CREATURES
    ? [role, ...traits].join(", ")
    : `${capitalizeText(seat)} ${role.toLowerCase()}`;
}

export function ConditionTags({ figure }: { figure: Figure }) {
  const conditions = useUi().listConditions(figure);
  if (conditions.length === 0) return null;
  return (
    <span class="condition-tags">
      {conditions.map((condition) => <span key={condition} class="tag">{condition}</span>)}
    </span>
  );
}

export function FigureSheet({ figure }: { figure: Figure }) {
  const { move, fight, shoot, armour, will, weapons, gear, powers } = figure.profile;
  const stats = {
    Move: `${move}"`,
    Fight: formatSigned(fight),
    Shoot: formatSigned(shoot),
    Armour: armour,
    Will: formatSigned(will),
  };
  const equipmentLabels = new Set([
    ...weapons.map(({ name, range }) => range ? `${name} ${formatInches(range)}` : name),
    ...gear.filter((item) => !weapons.some(({ name }) => name === item)),
  ]);
  return (
    <div class="figure-card">
      <dl class="stat-line">
        {Object.entries(stats).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {value}
              <StatModifiers figure={figure} stat={name.toLowerCase()} />
            </dd>
          </div>
        ))}
      </dl>
      <p class="hint">{capitalizeText([...equipmentLabels].join(" · "))}</p>
      {powers.length > 0 && <PowerList powers={powers} />}
      {figure.wounds.length + figure.injuries.length > 0 && (
        <WoundDiagram wounds={figure.wounds} injuries={figure.injuries} />
      )}
    </div>
  );
}

/** The modifiers that the ongoing powers on `figure` apply to `stat`. */
function StatModifiers({ figure, stat }: { figure: Figure; stat: string }) {
  return (
    <>
      {figure.ongoing.map(({ power, effect }) =>
        effect.type === "Alteration" && effect.stat === stat && (
          <sup key={power} title={power}>{formatSigned(effect.by ?? 0)}</sup>
        )
      )}
    </>
  );
}

function PowerList({ powers }: { powers: Power[] }) {
  const listPowerDetails = ({ activation, strain, range }: Power) =>
    [`${activation}+`, strain && `strain ${strain}`, range && formatInches(range)].filter(Boolean);
  return (
    <details class="power-list">
      <summary>{formatCount(powers.length, "power")}, explained</summary>
      <ul>
        {powers.map((power) => (
          <li key={power.name}>
            <b>{power.name}</b> <small>{listPowerDetails(power).join(" · ")}</small>
            <p>{power.about}</p>
          </li>
        ))}
      </ul>
    </details>
  );
}
