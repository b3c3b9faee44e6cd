// Generated from the protocol's structs by: python -m skirmish_codegen

export const PROTOCOL_VERSION = 1;
export const SOCKET_PATH = "ws";
export const MAX_REQUEST_BYTES = 262144;
export const MAX_PLAYER_NAME_LENGTH = 32;
export const MAX_TEXT_LENGTH = 500;
export const MAX_WEBHOOK_URL_LENGTH = 1000;
export const MAX_CREW_BYTES = 2097152;
export const MAX_DESCRIPTION_LENGTH = 500;
export const MAX_LABEL_LENGTH = 64;
export const STATS = ["move", "fight", "shoot", "armour", "will", "health"];
export const TRANSIENT_REFUSAL_CODES = ["server_full", "unavailable", "hello_late"];
export const REMOVED_KEYS_FIELD = "-";
export const GM = "gm";
export const CREATURES = "creatures";
export const CREWS = "crews";
export const SPECTATOR = "spectator";
export const SEATS = ["red", "blue", "green", "yellow"];
export const INCH = 1000;
export const BASE_RADIUS = 500;
export const WOUND_SYSTEMS = ["lethality"];
export const CALLED_SHOT_SYSTEMS = ["hit-location"];
export const MIN_SIDE_INCHES = 6;
export const MAX_SIDE_INCHES = 300;
export const MAX_MARKERS = 100;
export const MAX_TABLE_NAME_LENGTH = 60;
export const MAX_LAB_HEALTH = 24;
export const MAX_ROUND_LIMIT = 1000;

export type ClientMessage =
  | Hello
  | Ping
  | Act
  | AddFigure
  | SetTable
  | Dispute
  | Settle
  | ReResolve
  | AskTakeback
  | AnswerTakeback
  | Pause
  | ReplaceLink
  | ChooseCrew
  | BringCrew
  | Undo
  | Rewind
  | Restore
  | Contribute
  | TakeName
  | SeatBot
  | Say
  | SetGallery
  | GetActions
  | GetPreview
  | GetReach
  | GetState
  | GetHistory
  | GetUpdates
  | GetBranch
  | GetCutPreview
  | GetReview
  | GetWhatIf
  | GetReport
  | GetCrewBook
  | GetFieldedCrew
  | CheckCrew
  | CheckHouseRules
  | ReadCrew
  | Export
  | Fork
  | GetLinks
  | GetSpectatorLink
  | GetCatalogue
  | GetLab
  | ReadMap
  | GetPlan
  | GetStockPlan
  | CreateMatch
  | Upload
  | ImportMatch
  | VerifyRecord
  | ListMatches
  | DeleteMatch
  | ReplaceHostLink
  | ReplaceMatchLinks
  | SetWebhook
  | GetWebhook
  | TestWebhook;

export type ServerMessage =
  | Welcome
  | HostWelcome
  | Stepped
  | Noted
  | Described
  | Heartbeat
  | Presence
  | Pinged
  | Refused
  | Done
  | Actions
  | Previewed
  | Reach
  | PastState
  | CutPreview
  | Page
  | Review
  | Compared
  | Reported
  | CrewBook
  | FieldedCrew
  | Appraised
  | HouseRulesChecked
  | CrewRead
  | Exported
  | Uploaded
  | Verified
  | Links
  | SpectatorLink
  | Catalogue
  | Lab
  | MapRead
  | Planned
  | Matches
  | Deleted
  | HostLink
  | Webhook;

export type Command =
  | Move
  | Shoot
  | Fight
  | ClearJam
  | Unlock
  | PickUp
  | DropLoot
  | Treat
  | UseMedicKit
  | UsePower
  | Exert
  | EndActivation
  | Throw
  | Catch
  | Flame
  | FollowUp
  | ActivateGroup
  | GiveOrder
  | UseDoor
  | Breach
  | Forgo
  | Deploy
  | Ready
  | PassPhase
  | EndRound
  | Concede;

export type GameEvent =
  | MatchOpened
  | MatchForked
  | TableLaid
  | CrewMustered
  | CrewJudged
  | CrewDeployed
  | CrewReady
  | CrewConceded
  | RoundBegan
  | PhaseBegan
  | TurnBegan
  | PhasePassed
  | ActionTaken
  | ActivationEnded
  | FigureMoved
  | Engaged
  | DiceRolled
  | RollJudged
  | AttackDeclared
  | AttackResolved
  | DamageApplied
  | WoundRolled
  | WoundInflicted
  | Stunned
  | Strained
  | Healed
  | WoundMended
  | Recovered
  | StatusChanged
  | GunJammed
  | JamCleared
  | PowerTried
  | ChoiceOffered
  | Exerted
  | EffectBegan
  | EffectEnded
  | LootUnlocked
  | LootPickedUp
  | LootDropped
  | LootSecured
  | Ruled
  | FigureSet
  | FigurePlaced
  | FigureAdded
  | MatchEnded
  | GroupFormed
  | ActivationPaused
  | OrderGiven
  | FigureShifted
  | ChoiceMade
  | HeldGround
  | VictimDrawn
  | GrenadeThrown
  | GrenadeScattered
  | TemplateLaid
  | FeaturePlaced
  | FeatureRemoved
  | DoorUsed
  | LeftToRuling
  | ShieldWorn
  | Poisoned
  | ActionGained
  | FigureCalled
  | SideChanged
  | WeaponLost
  | LootMoved
  | PowerPrepared
  | PowerForgone;

export type JournalEntry =
  | KeyCommitted
  | Contributed
  | KeyFixed
  | KeyRevealed
  | Rewound
  | Restored
  | Named
  | BotSeated
  | Said
  | GallerySet
  | Disputed
  | Settled
  | TakebackAsked
  | TakebackAgreed
  | TakebackEnded
  | Paused
  | LinkReplaced
  | Imported
  | JournalRecovered;

export type Point = [number, number];

export type Area =
  | "head"
  | "left_arm"
  | "left_foot"
  | "left_hand"
  | "left_leg"
  | "right_arm"
  | "right_foot"
  | "right_hand"
  | "right_leg"
  | "torso"
  | "vitals";

export type Cover =
  | "heavy"
  | "light"
  | "none";

export type Grade =
  | "disabled"
  | "dying"
  | "light";

export type Phase =
  | "captain"
  | "creature"
  | "first_mate"
  | "open"
  | "over"
  | "setup"
  | "soldier";

export type TerrainKind =
  | "barrier"
  | "door"
  | "rough"
  | "screen"
  | "soft"
  | "solid"
  | "wall"
  | "window";

export interface Act {
  type: "Act";
  id: string;
  epoch: number;
  command: Move | Shoot | Fight | ClearJam | Unlock | PickUp | DropLoot | Treat | UseMedicKit | UsePower | Exert | EndActivation | Throw | Catch | Flame | FollowUp | ActivateGroup | GiveOrder | UseDoor | Breach | Forgo | Deploy | Ready | PassPhase | EndRound | Concede | ActFor | Adjust | ApplyDamage | RemoveFigure | EndMatch | JudgeCrew;
  dice?: number[];
  seq?: number | null;
  dry_run?: boolean;
}

export interface ActFor {
  type: "ActFor";
  reason: string;
  seat: string;
  command: Command;
}

export interface ActionGained {
  type: "ActionGained";
  figure: string;
  left: number;
}

export interface ActionTaken {
  type: "ActionTaken";
  figure: string;
  action: "clear_jam" | "door" | "drop" | "fight" | "medic_kit" | "move" | "pick_up" | "power" | "power_move" | "shoot" | "treat" | "unlock";
  left: number;
}

export interface Actions {
  type: "Actions";
  id: string;
  epoch: number;
  seq: number;
  actions: Command[];
  labels: string[];
  able: string[];
  can_move: string[];
  can_power_move: string[];
  can_undo: boolean;
  forfeits: Forfeit[];
  figure: string | null;
  chances: (number | null)[];
  reach: ReachPolygons | null;
}

export interface ActivateGroup {
  type: "ActivateGroup";
  figure: string;
  soldiers: string[];
}

export interface ActivationEnded {
  type: "ActivationEnded";
  figure: string;
}

export interface ActivationPaused {
  type: "ActivationPaused";
  figure: string;
}

export interface AddFigure {
  type: "AddFigure";
  id: string;
  epoch: number;
  seat: string;
  role: string;
  name: string;
  reason: string;
  at?: Point | null;
}

export interface Adjust {
  type: "Adjust";
  reason: string;
  figure: string;
  health?: number | null;
  wounds?: Wound[] | null;
  stunned?: boolean | null;
  wounded?: boolean | null;
  jammed?: string[] | null;
  status?: "dead" | "down" | "dying" | "left" | "out" | "removed" | "saved" | "standing" | null;
  at?: Point | null;
}

export interface AidNumbers {
  reach: number;
  treat: number;
  kit: string;
  kit_reach: number;
  kit_bonus: number;
}

export interface Alteration {
  type: "Alteration";
  stat?: "armour" | "fight" | "move" | "shoot" | "will" | null;
  by?: number;
  up_to?: number | null;
  knack?: "guided" | "slippery" | "strong_backed" | "stun_proof" | "sure_footed" | "toxin_proof" | "venomous" | "wound_proof" | null;
  actions?: number;
  against_shots?: number;
  against_guns?: number;
  instead_of_cover?: boolean;
  unseen_beyond?: number;
  blade?: number | null;
  toxic?: boolean;
  gun_damage?: number;
  guns?: string[];
  jams?: boolean;
  ends_on?: ("firing" | "melee" | "stun")[];
  activations?: number;
  costs?: "armour" | "fight" | "move" | "shoot" | "will" | null;
  shared?: boolean;
}

export interface AnswerTakeback {
  type: "AnswerTakeback";
  id: string;
  epoch: number;
  takeback: number;
  agree: boolean;
  preview?: string | null;
}

export interface ApplyDamage {
  type: "ApplyDamage";
  reason: string;
  figure: string;
  amount: number;
}

export interface Appraised {
  type: "Appraised";
  id: string;
  appraisal: CrewValidationResult;
}

export interface ArchivedStep {
  step: Stepped;
  branch: number;
  after: number;
}

export interface ArmourPointBenefit {
  harm_saved: number;
  kills_saved: number;
  attacks_gained: number | null;
}

export interface Arrival {
  round: number;
  profile: Profile;
  at: Point;
}

export interface AskTakeback {
  type: "AskTakeback";
  id: string;
  epoch: number;
  to: number;
  reason: string;
  fresh_dice?: boolean;
  preview?: string | null;
}

export interface AttackComparison {
  seq: number;
  round: number;
  attack: string;
  played: string;
  other: string;
}

export interface AttackDeclared {
  type: "AttackDeclared";
  attacker: string;
  target: string;
  weapon: string;
  melee: boolean;
  attack: [string, number][];
  defence: [string, number][];
}

export interface AttackForecast {
  weapon: string;
  attack: LabelledModifier[];
  defence: LabelledModifier[];
  hit: number;
  dealt: ForecastOutcome[];
  suffered: ForecastOutcome[];
}

export interface AttackNumbers {
  bonus_cap: number;
  between: number;
  light_cover: number;
  heavy_cover: number;
  moved: number;
  cleared_jam: number;
  stunned: number;
  large: number;
  support: number;
  support_cap: number;
  unarmed: number;
  fists: Weapon;
  teeth: Weapon;
  force_within: number;
  push: number;
  split_within: number;
}

export interface AttackResolved {
  type: "AttackResolved";
  winner: "attacker" | "both" | "defender" | "nobody";
  margin: number;
  critical: boolean;
}

export interface Background {
  fixed: Record<string, number>;
  choose: number;
  among: ("armour" | "fight" | "health" | "move" | "shoot" | "will")[];
  core: string[];
}

export interface Blaze {
  type: "Blaze";
  bonus: number;
  cones: number;
  length: number;
}

export interface BotSeated {
  type: "BotSeated";
  seat: string;
  bot: boolean;
  reason: string;
  requested: boolean;
}

export interface Breach {
  type: "Breach";
  figure: string;
  barrier: string;
}

export interface BringCrew {
  type: "BringCrew";
  id: string;
  epoch: number;
  crew: CrewFile;
  ask_gm?: boolean;
}

export interface ByRuling {
  type: "ByRuling";
}

export interface Casualty {
  seq: number;
  round: number;
  status: string;
}

export interface CasualtyComparison {
  figure: string;
  name: string;
  played: Casualty | null;
  other: Casualty | null;
}

export interface Catalogue {
  type: "Catalogue";
  id: string;
  systems: Record<string, string>;
  crews: Record<string, CrewSheet>;
  tables: Record<string, TableChoice>;
  roles: string[];
  creatures: Record<string, string>;
}

export interface Catch {
  type: "Catch";
  figure: string;
  targets?: string[];
  situation?: Situation | null;
  caught?: Record<string, Situation>;
}

export interface CheckCrew {
  type: "CheckCrew";
  id: string;
  crew: CrewFile;
}

export interface CheckHouseRules {
  type: "CheckHouseRules";
  id: string;
  house_rules: string;
}

export interface ChoiceMade {
  type: "ChoiceMade";
  figure: string;
}

export interface ChoiceOffered {
  type: "ChoiceOffered";
  choice: Exertion | Victory | Scatter;
}

export interface ChooseCrew {
  type: "ChooseCrew";
  id: string;
  epoch: number;
  crew: string;
}

export interface ClearJam {
  type: "ClearJam";
  figure: string;
}

export interface Compared {
  type: "Compared";
  id: string;
  what_if: WhatIfReport;
}

export interface Concede {
  type: "Concede";
}

export interface Contribute {
  type: "Contribute";
  id: string;
  key: number;
  value: string;
}

export interface Contributed {
  type: "Contributed";
  seat: string;
  value: string;
}

export interface Control {
  type: "Control";
  retest?: number;
  alone?: boolean;
}

export interface CoreArea {
  called: number;
  multiplier: number;
  knocks_down: boolean;
}

export interface CreateMatch {
  type: "CreateMatch";
  id: string;
  settings?: Settings;
  map?: MapUpload | null;
  table_from?: string | null;
  webhook?: string | null;
  crews_from?: string | null;
  crews?: Record<string, CrewFile>;
}

export interface Crew {
  name: string;
  zone: Zone | null;
  ready: boolean;
  conceded: boolean;
  faults: string[];
  remarks: string[];
  allowed: boolean | null;
  petition: number;
  prepared: UsePower[];
  conceded_by_gm: boolean;
}

export interface CrewBook {
  type: "CrewBook";
  id: string;
  roles: Record<string, CrewRole>;
  backgrounds: Record<string, Background>;
  slots: Record<string, number>;
  powers: Record<string, Power>;
  stock: CrewFile[];
}

export interface CrewBudget {
  credits: number;
  soldiers: number;
  specialists: number;
}

export interface CrewConceded {
  type: "CrewConceded";
  seat: string;
  by_gm?: boolean;
}

export interface CrewDeployed {
  type: "CrewDeployed";
  seat: string;
  places: Record<string, Point>;
}

export interface CrewFile {
  name: string;
  about: string;
  leaders: CrewMember[];
  soldiers: CrewMember[];
}

export interface CrewImportResult {
  crew: CrewFile;
  appraisal: CrewValidationResult;
  format: string;
  notes: string[];
}

export interface CrewJudged {
  type: "CrewJudged";
  seat: string;
  allowed: boolean;
}

export interface CrewMember {
  name: string;
  role: string;
  background?: string;
  raised?: ("armour" | "fight" | "health" | "move" | "shoot" | "will")[];
  gear?: string[];
  powers?: string[];
  honed?: string[];
  robot?: boolean;
  move?: number | null;
  fight?: number | null;
  shoot?: number | null;
  armour?: number | null;
  will?: number | null;
  health?: number | null;
  constitution?: number | null;
  numbers?: Record<string, NumberOverrides>;
  cost?: number | null;
  level?: number | null;
  experience?: number | null;
  injuries?: string[];
}

export interface CrewMustered {
  type: "CrewMustered";
  seat: string;
  sheet: CrewSheet;
}

export interface CrewRead {
  type: "CrewRead";
  id: string;
  reading: CrewImportResult;
}

export interface CrewReady {
  type: "CrewReady";
  seat: string;
}

export interface CrewRole {
  line: [number, number, number, number, number, number];
  rank: "captain" | "first_mate" | "soldier";
  constitution: number;
  credits: number;
  specialist: boolean;
  gear: string[];
  traits: ("animal" | "drone" | "large" | "robot")[];
  training: Training | null;
  slots: number;
}

export interface CrewSheet {
  name: string;
  profiles: Profile[];
  about: string;
  faults: string[];
  remarks: string[];
}

export interface CrewValidationResult {
  sheet: CrewSheet;
  used: CrewBudget;
  allowance: CrewBudget;
  entries: MemberValidationResult[];
}

export interface Cut {
  after: number;
  until: number;
  tip: number;
}

export interface CutPreview {
  type: "CutPreview";
  id: string;
  token: string;
  step_count: number;
  steps: StepSummary[];
  rulings: string[];
  disputes: string[];
  needs_gm: boolean;
  damaged_event_count: number;
  dice: string;
  can_choose_dice: boolean;
}

export interface DamageApplied {
  type: "DamageApplied";
  figure: string;
  amount: number;
  health: number;
  terms: [string, number][];
  area?: Area | null;
}

export interface DamageDistribution {
  outcomes: HistogramBin[];
  mean: number;
  spread: number;
  kills: number;
  fells: number;
}

export interface DamageRoll {
  type: "damage-roll";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
}

export interface DeleteMatch {
  type: "DeleteMatch";
  id: string;
  match: string;
}

export interface Deleted {
  type: "Deleted";
  id: string;
}

export interface Deploy {
  type: "Deploy";
  places?: Record<string, Point>;
}

export interface Described {
  type: "Described";
  diff: Record<string, unknown>;
}

export interface DiceKey {
  number: number;
  hash: string;
  contributions: Record<string, string>;
  fixed: boolean;
  secret: string | null;
  rev: number;
}

export interface DiceRolled {
  type: "DiceRolled";
  purpose: string;
  actor: string;
  target: string;
  sides: number;
  faces: number[];
  typed?: boolean;
}

export interface DiceStats {
  rolls: number;
  mean: number;
  expected_mean: number;
  deviations: number;
  twenties: number;
  ones: number;
  hits: number;
  expected_hits: number;
}

export interface Disarming {
  type: "Disarming";
}

export interface Dispelling {
  type: "Dispelling";
}

export interface Displacement {
  type: "Displacement";
  length: number;
  leaps?: boolean;
  drops_loot?: boolean;
  stuns?: boolean;
  ends_activation?: boolean;
  is_free_move?: boolean;
}

export interface Dispute {
  type: "Dispute";
  id: string;
  epoch: number;
  seq: number;
  comment: string;
  rev?: number | null;
}

export interface Disputed {
  type: "Disputed";
  seat: string;
  seq: number;
  comment: string;
  step: number;
}

export interface Done {
  type: "Done";
  id: string;
  rev: number;
  epoch: number;
  seq: number;
}

export interface DoorNumbers {
  reach: number;
}

export interface DoorUsed {
  type: "DoorUsed";
  figure: string;
  door: string;
  open: boolean;
}

export interface Drain {
  type: "Drain";
  health: number;
}

export interface DropLoot {
  type: "DropLoot";
  figure: string;
}

export interface DuelConfig {
  shoot: number;
  damage: number;
  lethality: number;
  die: number;
  fight: number;
  defence: number;
  armour: number;
  constitution: number;
  will: number;
  health: number;
  psychic_shield: boolean;
  melee: boolean;
  called: Area | null;
}

export interface EffectBegan {
  type: "EffectBegan";
  figure: string;
  power: string;
  effect: Alteration | Shield | Healing | Drain | Revival | Strike | Blaze | SureThrow | Displacement | LootShift | Handover | Unlocking | Wall | Summons | Control | Prompting | Disarming | Dispelling | ByRuling | Trance;
  by: string;
  activations: number;
}

export interface EffectEnded {
  type: "EffectEnded";
  figure: string;
  power: string;
}

export interface EndActivation {
  type: "EndActivation";
  figure: string;
}

export interface EndMatch {
  type: "EndMatch";
  reason: string;
  winner?: string | null;
}

export interface EndRound {
  type: "EndRound";
}

export interface Ending {
  step: number;
  bots: string[];
  shared_seats: string[];
}

export interface Endurance {
  attacks: number | null;
  falls: number;
  exact: boolean;
  light_wounds: number[];
}

export interface Engaged {
  type: "Engaged";
  figure: string;
  enemy: string;
}

export interface Exert {
  type: "Exert";
  figure: string;
  points: number;
}

export interface Exerted {
  type: "Exerted";
  figure: string;
  points: number;
}

export interface Exertion {
  type: "Exertion";
  figure: string;
  power: string;
  target: string;
  shortfall: number;
  command: UsePower | null;
}

export interface Export {
  type: "Export";
  id: string;
  after?: number;
  with_chat?: boolean;
}

export interface Exported {
  type: "Exported";
  id: string;
  text: string;
  next: number | null;
}

export interface Feature {
  piece: Piece;
  open: boolean;
  lapses_on: number;
  since: number;
  breaks_on: number;
  by: string;
}

export interface FeaturePlaced {
  type: "FeaturePlaced";
  name: string;
  feature: Feature;
}

export interface FeatureRemoved {
  type: "FeatureRemoved";
  name: string;
}

export interface FieldedCrew {
  type: "FieldedCrew";
  id: string;
  crew: CrewFile;
  sheet: CrewSheet;
  stock: string | null;
}

export interface Fight {
  type: "Fight";
  figure: string;
  target: string;
  situation?: Situation | null;
}

export interface Figure {
  id: string;
  seat: string;
  profile: Profile;
  health: number;
  status: "dead" | "down" | "dying" | "left" | "out" | "removed" | "saved" | "standing";
  at: Point | null;
  activated: boolean;
  acts: ("clear_jam" | "door" | "drop" | "fight" | "medic_kit" | "move" | "pick_up" | "power" | "power_move" | "shoot" | "treat" | "unlock")[];
  actions: number;
  foes: string[];
  loot: string | null;
  jammed: string[];
  stunned: boolean;
  wounded: boolean;
  wounds: Wound[];
  dies: number | null;
  strain: number[];
  ongoing: OngoingEffect[];
  injuries: [Area, number][];
  forces_combat: boolean;
  poisoned: boolean;
  home: string | null;
}

export interface FigureAdded {
  type: "FigureAdded";
  figure: string;
  seat: string;
  profile: Profile;
}

export interface FigureCalled {
  type: "FigureCalled";
  figure: string;
}

export interface FigureDisplacement {
  figure: string;
  to: Point;
}

export interface FigureMoved {
  type: "FigureMoved";
  figure: string;
  path: Point[];
  cost: number;
}

export interface FigurePlaced {
  type: "FigurePlaced";
  figure: string;
  at: Point;
}

export interface FigureSet {
  type: "FigureSet";
  figure: string;
  health?: number | null;
  wounds?: Wound[] | null;
  stunned?: boolean | null;
  wounded?: boolean | null;
  jammed?: string[] | null;
}

export interface FigureShifted {
  type: "FigureShifted";
  figure: string;
  to: Point;
  cause: "forced_combat" | "power" | "pushed" | "stepped_back";
}

export interface FigureStats {
  figure: string;
  seat: string;
  name: string;
  role: string;
  fate: string;
  attacks: number;
  hits: number;
  damage: number;
  wounds: number;
  felled: number;
  unlocked: number;
  secured: number;
  powers: number;
}

export interface Flame {
  type: "Flame";
  figure: string;
  at?: Point | null;
  targets?: string[];
  situation?: Situation | null;
  caught?: Record<string, Situation>;
}

export interface FlameNumbers {
  width: number;
  ignores: Record<string, number>;
}

export interface FollowUp {
  type: "FollowUp";
  figure: string;
  choice: "push" | "stay" | "step_back";
}

export interface ForecastOutcome {
  name: string;
  chance: number;
  fells: boolean;
}

export interface Forfeit {
  command: Command;
  description: string;
}

export interface Forgo {
  type: "Forgo";
  figure: string;
  power: string;
}

export interface Fork {
  type: "Fork";
  id: string;
  epoch: number;
  seq: number;
  system?: string | null;
}

export interface FreshDice {
  generation: number;
  from_roll: number;
}

export interface GallerySet {
  type: "GallerySet";
  open: boolean;
}

export interface GenerationChange {
  rev: number;
  generation: number;
  from_roll: number;
  until_roll: number | null;
}

export interface GetActions {
  type: "GetActions";
  id: string;
  seat?: string | null;
  menu?: MenuOptions | null;
}

export interface GetBranch {
  type: "GetBranch";
  id: string;
  branch: number;
  after?: number;
}

export interface GetCatalogue {
  type: "GetCatalogue";
  id: string;
}

export interface GetCrewBook {
  type: "GetCrewBook";
  id: string;
}

export interface GetCutPreview {
  type: "GetCutPreview";
  id: string;
  epoch: number;
  kind: "re-resolve" | "restore" | "rewind" | "takeback";
  target: number;
  fresh_dice?: boolean;
}

export interface GetFieldedCrew {
  type: "GetFieldedCrew";
  id: string;
}

export interface GetHistory {
  type: "GetHistory";
  id: string;
  after?: number;
  until?: number | null;
}

export interface GetLab {
  type: "GetLab";
  id: string;
  fighters: DuelConfig;
}

export interface GetLinks {
  type: "GetLinks";
  id: string;
}

export interface GetPlan {
  type: "GetPlan";
  id: string;
}

export interface GetPreview {
  type: "GetPreview";
  id: string;
  command: Command;
  seat?: string | null;
}

export interface GetReach {
  type: "GetReach";
  id: string;
  figure: string;
  with_power?: boolean;
}

export interface GetReport {
  type: "GetReport";
  id: string;
}

export interface GetReview {
  type: "GetReview";
  id: string;
  seq: number;
}

export interface GetSpectatorLink {
  type: "GetSpectatorLink";
  id: string;
}

export interface GetState {
  type: "GetState";
  id: string;
  seq: number;
  rev?: number | null;
  epoch?: number | null;
}

export interface GetStockPlan {
  type: "GetStockPlan";
  id: string;
  table: string;
  seats?: number;
}

export interface GetUpdates {
  type: "GetUpdates";
  id: string;
  after?: number;
  steps?: boolean;
  until?: number | null;
}

export interface GetWebhook {
  type: "GetWebhook";
  id: string;
  match: string;
}

export interface GetWhatIf {
  type: "GetWhatIf";
  id: string;
  system: string;
}

export interface GiveOrder {
  type: "GiveOrder";
  figure: string;
  forces_combat: boolean;
}

export interface GrenadeNumbers {
  land: number;
  seen: number;
  moved: number;
  launcher: number;
  lost_beyond: number;
  blast: number;
  attack: number;
  smoke: number;
  smoke_clears_on: number;
}

export interface GrenadeScattered {
  type: "GrenadeScattered";
  distance: number;
  hour: number | null;
  lost: boolean;
}

export interface GrenadeThrown {
  type: "GrenadeThrown";
  figure: string;
  weapon: string;
  smoke: boolean;
  at: Point | null;
}

export interface GroupFormed {
  type: "GroupFormed";
  members: string[];
}

export interface GunJammed {
  type: "GunJammed";
  figure: string;
  weapon: string;
}

export interface Handover {
  type: "Handover";
  within: number;
  loot?: "data" | "physical" | null;
}

export interface Healed {
  type: "Healed";
  figure: string;
  amount: number;
  health: number;
}

export interface Healing {
  type: "Healing";
  health: number;
}

export interface Heartbeat {
  type: "Heartbeat";
  rev: number;
  head: string;
}

export interface HeldGround {
  type: "HeldGround";
  figure: string;
}

export interface Hello {
  type: "Hello";
  token: string;
  words?: boolean;
  protocol?: number;
  client?: string;
}

export interface HistogramBin {
  amount: number;
  label: string;
  chance: number;
}

export interface HitLocation {
  type: "hit-location";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
  head: CoreArea;
  arm: Limb;
  hand: Limb;
  torso: CoreArea;
  leg: Limb;
  foot: Limb;
  vitals: CoreArea;
  stay_up: number;
  locations: Location[];
}

export interface HitPoints {
  type: "hit-points";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
  usual_armour: number;
}

export interface HostLink {
  type: "HostLink";
  id: string;
  token: string;
}

export interface HostWelcome {
  type: "HostWelcome";
}

export interface HouseRules {
  text: string;
  systems: (Margin | Lethality | Rulebook | DamageRoll | OpposedDamage | HitLocation | HitPoints)[];
  weapons: Weapon[];
}

export interface HouseRulesChecked {
  type: "HouseRulesChecked";
  id: string;
  round_limit: number | null;
}

export interface ImportMatch {
  type: "ImportMatch";
  id: string;
  size: number;
}

export interface Imported {
  type: "Imported";
}

export interface JamCleared {
  type: "JamCleared";
  figure: string;
  weapon: string;
}

export interface JournalRecovered {
  type: "Recovered";
  taken: number;
  epoch: number;
  secrets: string[];
  link_versions: Record<string, number>;
}

export interface JudgeCrew {
  type: "JudgeCrew";
  reason: string;
  seat: string;
  petition: number;
  allow: boolean;
}

export interface KeptDice {
  generation: number;
  from_roll: number;
  until_roll: number;
}

export interface KeyCommitted {
  type: "KeyCommitted";
  key: number;
  hash: string;
}

export interface KeyFixed {
  type: "KeyFixed";
}

export interface KeyRevealed {
  type: "KeyRevealed";
  secret: string;
}

export interface Lab {
  type: "Lab";
  id: string;
  comparison: SystemComparison;
}

export interface LabelledModifier {
  value: number;
  reason: string;
}

export interface LeftToRuling {
  type: "LeftToRuling";
  figure: string;
  power: string;
  about: string;
}

export interface Lethality {
  type: "lethality";
  penalty_cap: number | null;
  strain_per_penalty: number;
  exertion_cap: number;
  locations: Location[];
  critical: number;
  unarmoured: number;
  equal_succeeds: boolean;
}

export interface Limb {
  called: number;
  share: number;
}

export interface LineOfSight {
  lines: SightLine[];
  clear: boolean;
  cover: Cover;
  between: number;
  barred: boolean;
}

export interface LinkReplaced {
  type: "LinkReplaced";
  role: string;
  reason: string;
  version: number;
}

export interface Links {
  type: "Links";
  id: string;
  match: string;
  tokens: Tokens;
  verdict?: Verdict | null;
}

export interface ListMatches {
  type: "ListMatches";
  id: string;
  skip?: number;
}

export interface Listing {
  match: string;
  created: number;
  settings: Settings;
  summary: Summary;
  tokens: Tokens;
}

export interface Location {
  up_to: number;
  area: Area;
  if_even: Area | null;
}

export interface Loot {
  kind: "data" | "physical";
  at: Point | null;
  locked: boolean;
  secured_by: string | null;
}

export interface LootDropped {
  type: "LootDropped";
  figure: string;
  loot: string;
  at: Point;
}

export interface LootMoved {
  type: "LootMoved";
  loot: string;
  to: Point;
}

export interface LootNumbers {
  reach: number;
  guarded_within: number;
  unlock: number;
  tools: Record<string, string>;
  tool_bonus: number;
  burden: number;
  salvage: number;
}

export interface LootPickedUp {
  type: "LootPickedUp";
  figure: string;
  loot: string;
}

export interface LootSecured {
  type: "LootSecured";
  seat: string;
  loot: string;
  figure: string | null;
}

export interface LootShift {
  type: "LootShift";
  length: number;
  loot?: "data" | "physical" | null;
}

export interface LootUnlocked {
  type: "LootUnlocked";
  figure: string;
  loot: string;
}

export interface MapRead {
  type: "MapRead";
  id: string;
  plan: TablePlan;
  survey: TableValidationResult;
}

export interface MapUpload {
  size: number;
  name?: string;
  scale?: Scale;
  windows_as_doors?: boolean;
  strict?: boolean;
}

export interface Margin {
  type: "margin";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
  base: number;
  minimum: number;
  die_cap: boolean;
  flat_cap: number | null;
}

export interface MatchEnded {
  type: "MatchEnded";
  result: Result;
}

export interface MatchForked {
  type: "MatchForked";
  source: string;
  seq: number;
  state: State;
}

export interface MatchOpened {
  type: "MatchOpened";
  options: Options;
  table: Table | null;
  zones: Record<string, Zone | null>;
  loot: Record<string, Loot>;
  mission: Mission | null;
}

export interface MatchReport {
  headline: string;
  system: string;
  rounds: number;
  result: Result | null;
  figures: FigureStats[];
  luck: Record<string, DiceStats>;
  notes: string[];
}

export interface Matches {
  type: "Matches";
  id: string;
  matches: Listing[];
  more: boolean;
}

export interface MemberValidationResult {
  credits: number;
  slots: number;
  faults: string[];
  remarks: string[];
  suggestions: NameSuggestion[];
}

export interface MenuOptions {
  figure?: string | null;
  moves?: boolean;
  with_power?: boolean | null;
}

export interface Mission {
  goal: number;
  arrivals: Arrival[];
  allies: string[];
}

export interface Move {
  type: "Move";
  figure: string;
  to: Point;
  via?: Point[];
  with_power?: boolean;
}

export interface MovePath {
  points: Point[];
  cost: number;
}

export interface NameSuggestion {
  field: "background" | "gear" | "powers" | "role";
  written: string;
  suggested: string;
  corrected: CrewMember;
}

export interface Named {
  type: "Named";
  seat: string;
  name: string;
}

export interface Noted {
  type: "Noted";
  rev: number;
  epoch: number;
  seq: number;
  by: string;
  at: number;
  entry: JournalEntry;
  diff?: Record<string, unknown> | null;
  room?: Record<string, unknown> | null;
  words?: TextLine[] | null;
}

export interface NumberOverrides {
  damage?: number | null;
  range?: number | null;
  activation?: number | null;
  strain?: number | null;
}

export interface Numbers {
  attack: AttackNumbers;
  loot: LootNumbers;
  aid: AidNumbers;
  powers: PowerNumbers;
  round: RoundNumbers;
  grenades: GrenadeNumbers;
  flame: FlameNumbers;
  doors: DoorNumbers;
}

export interface OngoingEffect {
  power: string;
  effect: Alteration | Shield | Healing | Drain | Revival | Strike | Blaze | SureThrow | Displacement | LootShift | Handover | Unlocking | Wall | Summons | Control | Prompting | Disarming | Dispelling | ByRuling | Trance;
  by: string;
  activations: number;
}

export interface OpenDispute {
  number: number;
  by: string;
  seq: number;
  comment: string;
  step: number;
}

export interface OpposedDamage {
  type: "opposed-damage";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
  usual_armour: number;
}

export interface Options {
  system: Margin | Lethality | Rulebook | DamageRoll | OpposedDamage | HitLocation | HitPoints;
  numbers: Numbers;
  mode: "open" | "refereed";
  typed_dice: boolean;
  round_limit: number;
  house: HouseRules;
}

export interface OrderGiven {
  type: "OrderGiven";
  figure: string;
  forces_combat: boolean;
}

export interface Page {
  type: "Page";
  id: string;
  epoch: number;
  updates: (Stepped | Noted)[];
  more: boolean;
}

export interface PassPhase {
  type: "PassPhase";
}

export interface PastState {
  type: "PastState";
  id: string;
  epoch: number;
  seq: number;
  state: State;
  conditions: Record<string, string[]>;
  archived: ArchivedStep | null;
}

export interface Pause {
  type: "Pause";
  id: string;
  paused: boolean;
  reason?: string;
}

export interface Paused {
  type: "Paused";
  paused: boolean;
  reason: string;
}

export interface PhaseBegan {
  type: "PhaseBegan";
  phase: Phase;
  eligible: string[];
}

export interface PhasePassed {
  type: "PhasePassed";
  seat: string;
}

export interface PickUp {
  type: "PickUp";
  figure: string;
  loot: string;
}

export interface Piece {
  kind: TerrainKind;
  name: string;
  outline: Point[];
  thin: boolean;
  give: number;
}

export interface Ping {
  type: "Ping";
  at: Point;
}

export interface Pinged {
  type: "Pinged";
  by: string;
  at: Point;
}

export interface Planned {
  type: "Planned";
  id: string;
  plan: TablePlan;
}

export interface PlannedCreature {
  kind: string;
  at: [number, number];
  round: number;
}

export interface PlannedLoot {
  kind: "data" | "physical";
  at: [number, number];
}

export interface PlannedPiece {
  kind: TerrainKind;
  outline: [number, number][];
  name: string;
  thin: boolean;
  open: boolean;
  firm: boolean;
}

export interface PlannedZone {
  west: number;
  north: number;
  east: number;
  south: number;
}

export interface Poisoned {
  type: "Poisoned";
  figure: string;
}

export interface Power {
  name: string;
  activation: number;
  strain: number;
  range?: number;
  effect?: Alteration | Shield | Healing | Drain | Revival | Strike | Blaze | SureThrow | Displacement | LootShift | Handover | Unlocking | Wall | Summons | Control | Prompting | Disarming | Dispelling | ByRuling | Trance;
  armour_interferes?: boolean;
  affects_robots?: boolean;
  about?: string;
  kind?: "after" | "before" | "self" | "sight" | "touch";
  targets?: ("enemy" | "fallen" | "feature" | "friend" | "loot" | "point" | "self")[];
  only?: "living" | "robot" | "soldier" | "wild" | null;
  in_melee?: boolean;
  not_with?: string | null;
  resist?: Resistance | null;
  variants?: Variant[];
  timing?: "before" | "during" | "either";
}

export interface PowerForgone {
  type: "PowerForgone";
  figure: string;
  power: string;
}

export interface PowerNumbers {
  move: number;
  interference: Record<string, number>;
  worn: Record<string, number>;
  gun: Weapon;
  blade: Weapon;
}

export interface PowerPrepared {
  type: "PowerPrepared";
  use: UsePower;
}

export interface PowerTried {
  type: "PowerTried";
  figure: string;
  power: string;
  target: string;
  option: string;
}

export interface Presence {
  type: "Presence";
  present: Record<string, number>;
}

export interface Preview {
  command: Command;
  label: string;
  objection: RefusalDetails | null;
  path: MovePath | null;
  allowance: number | null;
  sight: LineOfSight | null;
  range: number | null;
  attack: AttackForecast | null;
  roll: RollForecast | null;
  template: Point[] | null;
  caught: TargetForecast[];
  shift: FigureDisplacement | null;
  about: string | null;
  resist: RollForecast | null;
  forfeit: string | null;
}

export interface Previewed {
  type: "Previewed";
  id: string;
  preview: Preview;
}

export interface Profile {
  name: string;
  role: string;
  rank: "captain" | "first_mate" | "soldier";
  move: number;
  fight: number;
  shoot: number;
  armour: number;
  will: number;
  health: number;
  constitution: number;
  weapons: Weapon[];
  gear: string[];
  powers: Power[];
  traits: ("animal" | "drone" | "large" | "robot")[];
  background: string;
}

export interface Prompting {
  type: "Prompting";
}

export interface ReResolve {
  type: "ReResolve";
  id: string;
  epoch: number;
  seq: number;
  situation: Situation | null;
  reason: string;
  dice?: number[];
  second?: Situation | null;
  caught?: Record<string, Situation>;
  throw?: number | null;
  dry_run?: boolean;
  preview?: string | null;
}

export interface Reach {
  type: "Reach";
  id: string;
  allowance: number;
  rings: Point[][];
}

export interface ReachPolygons {
  with_power: boolean;
  fans: Point[][];
  holes: Point[][];
}

export interface ReadCrew {
  type: "ReadCrew";
  id: string;
  size: number;
  name?: string;
}

export interface ReadMap {
  type: "ReadMap";
  id: string;
  map: MapUpload;
  seats?: number;
}

export interface Ready {
  type: "Ready";
}

export interface Recovered {
  type: "Recovered";
  figure: string;
  state: "poisoned" | "stunned" | "wounded";
}

export interface Recovery {
  rev: number;
  epoch: number;
}

export interface RefusalDetails {
  code: string;
  message: string;
}

export interface Refused {
  type: "Refused";
  id: string | null;
  code: string;
  message: string;
  sides?: number | null;
}

export interface RemoveFigure {
  type: "RemoveFigure";
  reason: string;
  figure: string;
}

export interface ReplaceHostLink {
  type: "ReplaceHostLink";
  id: string;
}

export interface ReplaceLink {
  type: "ReplaceLink";
  id: string;
  role: string;
  reason: string;
}

export interface ReplaceMatchLinks {
  type: "ReplaceMatchLinks";
  id: string;
  match: string;
}

export interface ReplayDivergence {
  seq: number;
  round: number;
  played: string;
  why_not: string;
}

export interface Reported {
  type: "Reported";
  id: string;
  report: MatchReport;
}

export interface Resistance {
  against: number;
  stat?: "armour" | "fight" | "move" | "shoot" | "will";
}

export interface Restore {
  type: "Restore";
  id: string;
  epoch: number;
  branch: number;
  reason: string;
  preview?: string | null;
}

export interface Restored {
  type: "Restored";
  branch: number;
  cut: Cut | null;
  reason: string;
  seq: number;
  disputes: OpenDispute[];
  rulings: StandingRuling[];
  tip: number;
}

export interface Result {
  ending: "called" | "last_crew" | "loot_gone" | "no_crew" | "round_limit";
  winner: string | null;
  scores: Record<string, Score>;
  together: string[];
}

export interface Review {
  type: "Review";
  id: string;
  after: number;
  seq: number;
  before: State;
  words: TextLine[];
  preview: Preview | null;
  situation: Situation | null;
  second: Situation | null;
  systems: Record<string, TextLine[]>;
  caught: Record<string, Situation>;
  throw: number | null;
}

export interface Revival {
  type: "Revival";
  health: number;
}

export interface Rewind {
  type: "Rewind";
  id: string;
  epoch: number;
  to: number;
  reason: string;
  fresh_dice?: boolean;
  preview?: string | null;
}

export interface Rewound {
  type: "Rewound";
  cut: Cut;
  reason: string;
  fresh: FreshDice | null;
  kind: "re-resolve" | "repair" | "rewind" | "takeback" | "undo";
  dice: "fresh" | "mixed" | "new" | "partly_typed" | "same" | "typed" | "unknown" | "unrolled" | null;
  kept: KeptDice[];
}

export interface RollForecast {
  modifiers: LabelledModifier[];
  against: number;
  chance: number;
}

export interface RollJudged {
  type: "RollJudged";
  terms: [string, number][];
  against: number;
  passed: boolean;
}

export interface Room {
  names: Record<string, string>;
  bots: string[];
  key: DiceKey;
  fresh: FreshDice[];
  gallery: boolean;
  paused: string | null;
  disputes: OpenDispute[];
  takeback: Takeback | null;
  takeback_rev: number;
  replaced: Record<string, number>;
  recoveries: Recovery[];
  damage: Cut | null;
  link_versions: Record<string, number>;
  shared_seats: string[];
  ending: Ending | null;
  endings: Ending[];
  rulings: StandingRuling[];
  takeback_tip: number;
  takeback_requesters: string[];
  generation_changes: GenerationChange[];
}

export interface RoundBegan {
  type: "RoundBegan";
  round: number;
  order: string[];
}

export interface RoundNumbers {
  escorts: number;
  escort_reach: number;
  dies_on: Record<string, number>;
}

export interface Rulebook {
  type: "rulebook";
  critical: number;
  wounded_at: number;
  wounded_penalty: number;
  stunned_by: number;
}

export interface Ruled {
  type: "Ruled";
  reason: string;
  seat: string | null;
}

export interface Said {
  type: "Said";
  name: string;
  text: string;
  gallery: boolean;
  salt?: string;
  digest?: string;
}

export interface Say {
  type: "Say";
  id: string;
  text: string;
  name?: string;
  gallery?: boolean;
}

export interface Scale {
  width?: number | null;
  height?: number | null;
  square?: number | null;
}

export interface Scatter {
  type: "Scatter";
  figure: string;
  weapon: Weapon;
  targets: string[];
  distance: number;
  situation: Situation | null;
  caught: Record<string, Situation>;
}

export interface Score {
  loot: number;
  figures: number;
}

export interface SeatBot {
  type: "SeatBot";
  id: string;
  seat: string;
  bot?: boolean;
  reason?: string;
}

export interface SeatPlan {
  crew?: string | null;
  bot?: boolean;
}

export interface SetGallery {
  type: "SetGallery";
  id: string;
  open: boolean;
}

export interface SetTable {
  type: "SetTable";
  id: string;
  map: MapUpload;
  reason: string;
}

export interface SetWebhook {
  type: "SetWebhook";
  id: string;
  match: string;
  url?: string | null;
}

export interface Settings {
  system?: string;
  seats?: SeatPlan[];
  table?: string | null;
  mode?: "open" | "refereed";
  typed_dice?: boolean;
  round_limit?: number;
  house_rules?: string;
}

export interface Settle {
  type: "Settle";
  id: string;
  dispute: number;
  reason?: string;
  epoch?: number | null;
}

export interface Settled {
  type: "Settled";
  dispute: number;
  outcome: "re-resolved" | "rewound" | "upheld" | "withdrawn";
  reason: string;
  overturned: boolean;
}

export interface Shield {
  type: "Shield";
  divisor?: number;
  grades?: number;
  ends_in_melee?: boolean;
  soaks?: number;
}

export interface ShieldWorn {
  type: "ShieldWorn";
  figure: string;
  power: string;
  soaks: number;
}

export interface Shoot {
  type: "Shoot";
  figure: string;
  target: string;
  weapon?: string | null;
  situation?: Situation | null;
  called?: Area | null;
  second?: string | null;
  among?: string[];
  second_situation?: Situation | null;
}

export interface SideChanged {
  type: "SideChanged";
  figure: string;
  seat: string;
  home: string | null;
}

export interface SightLine {
  to: Point;
  crosses: string;
}

export interface Situation {
  cover?: Cover;
  between?: number;
  moved?: boolean;
  cleared_jam?: boolean;
  support?: number;
  attack?: number;
  defence?: number;
}

export interface SpectatorLink {
  type: "SpectatorLink";
  id: string;
  token: string;
}

export interface SplitFire {
  damage: number;
  lethality: number;
  die: number;
}

export interface StandingRuling {
  seq: number;
  outcome: "re-resolved" | "restored" | "upheld";
  reason: string;
  dispute: OpenDispute | null;
}

export interface State {
  options: Options;
  table: Table | null;
  crews: Record<string, Crew>;
  figures: Record<string, Figure>;
  loot: Record<string, Loot>;
  turn: Turn;
  pending: Exertion | Victory | Scatter | null;
  result: Result | null;
  features: Record<string, Feature>;
  mission: Mission | null;
}

export interface StatusChanged {
  type: "StatusChanged";
  figure: string;
  status: "dead" | "down" | "dying" | "left" | "out" | "removed" | "saved" | "standing";
  dies?: number | null;
}

export interface StepSummary {
  rev: number;
  seq: number;
  text: string;
  ruling: boolean;
}

export interface Stepped {
  type: "Stepped";
  rev: number;
  epoch: number;
  seq: number;
  by: string;
  events: unknown[][];
  diff?: Record<string, unknown> | null;
  words?: TextLine[] | null;
}

export interface Strained {
  type: "Strained";
  figure: string;
  points: number;
  penalty: number;
}

export interface Strike {
  type: "Strike";
  bonus: number;
  against_robots?: number | null;
  ignores_worn_armour?: boolean;
  exact?: boolean;
  knocks_back?: number;
  proxy_range?: number;
}

export interface Stunned {
  type: "Stunned";
  figure: string;
}

export interface Summary {
  crews: Record<string, string>;
  names: Record<string, string>;
  round: number;
  result: Result | null;
  replaced: Record<string, number>;
  notes: string[];
}

export interface Summons {
  type: "Summons";
  role: string;
  line: [number, number, number, number, number, number];
}

export interface SureThrow {
  type: "SureThrow";
  smoke?: boolean;
}

export interface SystemComparison {
  fighters: DuelConfig;
  systems: SystemMetrics[];
}

export interface SystemMetrics {
  system: string;
  about: string;
  unit: "damage" | "wound";
  called: boolean;
  hit: number;
  attack: DamageDistribution;
  when_hit: DamageDistribution;
  lost_by_one: DamageDistribution | null;
  armour_point: ArmourPointBenefit;
  endurance: Endurance;
}

export interface Table {
  name: string;
  width: number;
  height: number;
  terrain: Piece[];
  picture: string;
  picture_corners: [Point, Point] | null;
}

export interface TableChoice {
  about: string;
  table: Table;
  seats: number[];
}

export interface TableLaid {
  type: "TableLaid";
  table: Table;
  zones: Record<string, Zone>;
  loot: Record<string, Loot>;
  mission: Mission | null;
}

export interface TablePlan {
  skirmish_table: number;
  name: string;
  width: number;
  height: number;
  terrain: PlannedPiece[];
  zones: PlannedZone[] | null;
  loot: PlannedLoot[] | null;
  creatures: PlannedCreature[];
  goal: number;
  picture: Uint8Array;
  picture_corners?: [[number, number], [number, number]];
}

export interface TableValidationResult {
  zones: PlannedZone[];
  loot: PlannedLoot[];
  faults: string[];
  remarks: string[];
  import_remarks: string[];
}

export interface TakeName {
  type: "TakeName";
  id: string;
  name: string;
}

export interface Takeback {
  by: string;
  to: number;
  reason: string;
  fresh_dice: boolean;
  waiting_for: string[];
  tip: number;
  dice: "fresh" | "mixed" | "new" | "partly_typed" | "same" | "typed" | "unknown" | "unrolled" | null;
}

export interface TakebackAgreed {
  type: "TakebackAgreed";
  seat: string;
}

export interface TakebackAsked {
  type: "TakebackAsked";
  takeback: Takeback;
}

export interface TakebackEnded {
  type: "TakebackEnded";
  outcome: "declined" | "lapsed" | "withdrawn";
}

export interface TargetForecast {
  figure: string;
  friend: boolean;
  chance: number;
  attack: AttackForecast;
}

export interface TemplateLaid {
  type: "TemplateLaid";
  figure: string;
  weapon: string;
  outline: Point[];
}

export interface TestWebhook {
  type: "TestWebhook";
  id: string;
  match: string;
}

export interface TextLine {
  text: string;
  working?: string[];
  heading?: boolean;
  first_event?: number | null;
  side?: string | null;
}

export interface Throw {
  type: "Throw";
  figure: string;
  at?: Point | null;
  smoke?: boolean;
  weapon?: string | null;
  targets?: string[];
  situation?: Situation | null;
  unseen?: boolean;
  caught?: Record<string, Situation>;
  throw?: number;
}

export interface Tokens {
  gm: string;
  seats: Record<string, string>;
  spectator: string;
}

export interface Training {
  powers: number;
  core: number[];
  core_penalty: number;
  other_penalty: number;
  honed: number;
}

export interface Trance {
  type: "Trance";
}

export interface Treat {
  type: "Treat";
  figure: string;
  target: string;
}

export interface Turn {
  round: number;
  phase: Phase;
  order: string[];
  seat: string | null;
  eligible: string[];
  active: string | null;
  group: string[];
  called: string[];
}

export interface TurnBegan {
  type: "TurnBegan";
  seat: string;
}

export interface Undo {
  type: "Undo";
  id: string;
  epoch: number;
  to?: number | null;
  seq?: number | null;
}

export interface Unlock {
  type: "Unlock";
  figure: string;
  loot: string;
}

export interface Unlocking {
  type: "Unlocking";
  loot: "data" | "physical";
}

export interface Upload {
  type: "Upload";
  id: string;
  offset: number;
  data: Uint8Array;
}

export interface Uploaded {
  type: "Uploaded";
  id: string;
}

export interface UseDoor {
  type: "UseDoor";
  figure: string;
  door: string;
}

export interface UseMedicKit {
  type: "UseMedicKit";
  figure: string;
  target: string;
}

export interface UsePower {
  type: "UsePower";
  figure: string;
  power: string;
  target?: string;
  at?: Point | null;
  other?: string | null;
  option?: string;
  targets?: string[];
  situation?: Situation | null;
}

export interface Variant {
  name: string;
  effect: Alteration | Shield | Healing | Drain | Revival | Strike | Blaze | SureThrow | Displacement | LootShift | Handover | Unlocking | Wall | Summons | Control | Prompting | Disarming | Dispelling | ByRuling | Trance;
  only?: "living" | "robot" | "soldier" | "wild" | null;
  resist?: Resistance | null;
}

export interface Verdict {
  status: "failed" | "incomplete" | "verified";
  steps: number;
  dice: number;
  head: string;
  unchecked: string[];
  problem: string | null;
  rev: number | null;
  unchecked_revs: number[];
  warnings: string[];
}

export interface Verified {
  type: "Verified";
  id: string;
  verdict: Verdict;
}

export interface VerifyRecord {
  type: "VerifyRecord";
  id: string;
  size: number;
  head?: string | null;
}

export interface VictimDrawn {
  type: "VictimDrawn";
  among: string[];
  victim: string;
}

export interface Victory {
  type: "Victory";
  figure: string;
  loser: string;
}

export interface Wall {
  type: "Wall";
  kind: "barrier" | "screen";
  length: number;
  lapses_on?: number;
  breaks_on?: number;
}

export interface Weapon {
  name: string;
  damage: number;
  lethality: number;
  die: number;
  slots: number;
  range: number;
  fires: "flame" | "grenade" | "shot";
  split: SplitFire | null;
  launcher: boolean;
  bulky: boolean;
  boost: number;
  toxic: boolean;
}

export interface WeaponLost {
  type: "WeaponLost";
  figure: string;
  weapon: string;
}

export interface Webhook {
  type: "Webhook";
  id: string;
  service: string | null;
  failure: string | null;
}

export interface Welcome {
  type: "Welcome";
  match: string;
  role: string;
  rev: number;
  epoch: number;
  seq: number;
  head: string;
  state: State;
  room: Room;
  present: Record<string, number>;
  conditions: Record<string, string[]>;
}

export interface WhatIfReport {
  played: string;
  other: string;
  attacks: AttackComparison[];
  falls: CasualtyComparison[];
  parting: ReplayDivergence | null;
}

export interface Wound {
  grade: Grade;
  area: Area;
}

export interface WoundInflicted {
  type: "WoundInflicted";
  figure: string;
  wound: Grade | "wounded";
  area: Area | null;
}

export interface WoundMended {
  type: "WoundMended";
  figure: string;
  wound: Grade;
  area: Area;
}

export interface WoundRolled {
  type: "WoundRolled";
  figure: string;
  successes: number;
  grade: number;
  terms: [string, number][];
}

export interface Zone {
  west: number;
  north: number;
  east: number;
  south: number;
}

/** An event is encoded as an array: its type, and then these fields in order. */
export const EVENT_FIELDS: Record<GameEvent["type"], string[]> = {
  MatchOpened: ["options", "table", "zones", "loot", "mission"],
  MatchForked: ["source", "seq", "state"],
  TableLaid: ["table", "zones", "loot", "mission"],
  CrewMustered: ["seat", "sheet"],
  CrewJudged: ["seat", "allowed"],
  CrewDeployed: ["seat", "places"],
  CrewReady: ["seat"],
  CrewConceded: ["seat", "by_gm"],
  RoundBegan: ["round", "order"],
  PhaseBegan: ["phase", "eligible"],
  TurnBegan: ["seat"],
  PhasePassed: ["seat"],
  ActionTaken: ["figure", "action", "left"],
  ActivationEnded: ["figure"],
  FigureMoved: ["figure", "path", "cost"],
  Engaged: ["figure", "enemy"],
  DiceRolled: ["purpose", "actor", "target", "sides", "faces", "typed"],
  RollJudged: ["terms", "against", "passed"],
  AttackDeclared: ["attacker", "target", "weapon", "melee", "attack", "defence"],
  AttackResolved: ["winner", "margin", "critical"],
  DamageApplied: ["figure", "amount", "health", "terms", "area"],
  WoundRolled: ["figure", "successes", "grade", "terms"],
  WoundInflicted: ["figure", "wound", "area"],
  Stunned: ["figure"],
  Strained: ["figure", "points", "penalty"],
  Healed: ["figure", "amount", "health"],
  WoundMended: ["figure", "wound", "area"],
  Recovered: ["figure", "state"],
  StatusChanged: ["figure", "status", "dies"],
  GunJammed: ["figure", "weapon"],
  JamCleared: ["figure", "weapon"],
  PowerTried: ["figure", "power", "target", "option"],
  ChoiceOffered: ["choice"],
  Exerted: ["figure", "points"],
  EffectBegan: ["figure", "power", "effect", "by", "activations"],
  EffectEnded: ["figure", "power"],
  LootUnlocked: ["figure", "loot"],
  LootPickedUp: ["figure", "loot"],
  LootDropped: ["figure", "loot", "at"],
  LootSecured: ["seat", "loot", "figure"],
  Ruled: ["reason", "seat"],
  FigureSet: ["figure", "health", "wounds", "stunned", "wounded", "jammed"],
  FigurePlaced: ["figure", "at"],
  FigureAdded: ["figure", "seat", "profile"],
  MatchEnded: ["result"],
  GroupFormed: ["members"],
  ActivationPaused: ["figure"],
  OrderGiven: ["figure", "forces_combat"],
  FigureShifted: ["figure", "to", "cause"],
  ChoiceMade: ["figure"],
  HeldGround: ["figure"],
  VictimDrawn: ["among", "victim"],
  GrenadeThrown: ["figure", "weapon", "smoke", "at"],
  GrenadeScattered: ["distance", "hour", "lost"],
  TemplateLaid: ["figure", "weapon", "outline"],
  FeaturePlaced: ["name", "feature"],
  FeatureRemoved: ["name"],
  DoorUsed: ["figure", "door", "open"],
  LeftToRuling: ["figure", "power", "about"],
  ShieldWorn: ["figure", "power", "soaks"],
  Poisoned: ["figure"],
  ActionGained: ["figure", "left"],
  FigureCalled: ["figure"],
  SideChanged: ["figure", "seat", "home"],
  WeaponLost: ["figure", "weapon"],
  LootMoved: ["loot", "to"],
  PowerPrepared: ["use"],
  PowerForgone: ["figure", "power"],
};
