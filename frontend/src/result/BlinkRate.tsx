import { share } from "../format";

// Blinks a minute.
const HUMAN_RATES = [
  { activity: "Talking", low: 10, high: 33 },
  { activity: "At rest", low: 8, high: 21 },
  { activity: "Reading", low: 4.5, high: 4.5 },
];

export function BlinkRate({ rate }: { rate: number | null }) {
  const top = Math.max(45, 1.1 * (rate ?? 0));
  return (
    <section aria-label="Blink rate" className="card flex flex-col justify-between gap-4">
      <div>
        <h2 className="heading">Blink rate</h2>
        <p className="text-lg text-quiet">
          {rate === null ? (
            "The eyes were seen too briefly to give a rate."
          ) : (
            <>
              <b className="mr-1 text-5xl/tight font-extrabold tracking-tight text-ink">{rate.toFixed(1)}</b> a minute,
              while the eyes were visible
            </>
          )}
        </p>
      </div>
      <div className="relative grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-4 gap-y-2 text-lg">
        {HUMAN_RATES.map(({ activity, low, high }) => (
          <div key={activity} className="col-span-2 grid grid-cols-subgrid items-center">
            <p>
              {activity} <span className="text-quiet">{low === high ? `about ${low}` : `${low} to ${high}`}</span>
            </p>
            <div className="h-4 rounded-full bg-paper">
              <div
                className="h-full min-w-4 rounded-full bg-calm/60"
                style={{
                  marginLeft: share(low / top),
                  width: share((high - low) / top),
                  translate: low === high ? "-50%" : "0",
                }}
              />
            </div>
          </div>
        ))}
        {rate !== null && (
          <div aria-hidden className="absolute inset-0 col-start-2">
            <div
              className="absolute inset-y-0 w-1 -translate-x-1/2 rounded-full bg-accent ring-2 ring-white"
              style={{ left: share(rate / top) }}
            />
          </div>
        )}
      </div>
      <p className="text-lg/snug text-quiet">
        <b className="text-ink">Context, not proof.</b> People vary widely, and a face swap keeps the blinks of the
        person who was filmed.
      </p>
    </section>
  );
}
