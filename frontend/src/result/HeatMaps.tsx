import { Play } from "lucide-react";

import type { Overlay } from "../api/types";
import { clock } from "../format";

interface Props {
  overlays: Overlay[];
  onShow: (timeS: number) => void;
}

export function HeatMaps({ overlays, onShow }: Props) {
  const momentsS = [...new Set(overlays.map(({ time_s }) => time_s))].sort((a, b) => a - b);
  return (
    <section className="card @container col-span-full">
      <div className="grid gap-x-8 gap-y-4 @4xl:grid-cols-[16rem_minmax(0,1fr)]">
        <div>
          <h2 className="heading">Where the model looked</h2>
          <p className="mt-1 text-lg/snug text-quiet @4xl:mt-2 @4xl:text-xl/snug">
            {overlays.length
              ? "A Grad-CAM map is warm where the picture moved the score most. It does not outline edited pixels, and real faces have warm areas too."
              : "Nothing was scored, so there are no heat maps."}
          </p>
          {overlays.length > 0 && (
            <p className="mt-4 flex max-w-64 items-center gap-2 font-medium text-quiet">
              less{" "}
              <span className="h-3 grow rounded-full bg-linear-to-r from-[#781c6d]/15 via-[#dd513a] to-[#f3e55d]" />{" "}
              more
            </p>
          )}
        </div>
        <ul className="grid grid-cols-[repeat(auto-fit,minmax(10rem,1fr))] gap-4">
          {momentsS.map((momentS) => (
            <li key={momentS} className="max-w-sm">
              <button type="button" onClick={() => onShow(momentS)} className="group grid w-full gap-1.5 rounded-xl">
                {overlays
                  .filter(({ time_s }) => time_s === momentS)
                  .toSorted((a, b) => b.region.localeCompare(a.region))
                  .map(({ region, image }) => (
                    <img
                      key={region}
                      src={image}
                      alt={`Grad-CAM map of the ${region}`}
                      draggable={false}
                      className="w-full rounded-xl"
                    />
                  ))}
                <span className="flex items-center gap-2 text-lg font-semibold text-accent group-hover:underline">
                  <Play aria-hidden className="size-4 fill-current" /> Go to {clock(momentS)}
                </span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
