import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwindcss()],
  build: {
    outDir: "../api/blinktrace_api/page",
    emptyOutDir: true,
    // One bundle on purpose: results that are open must stay usable after the server stops.
    chunkSizeWarningLimit: 800,
  },
  server: { port: 5173, strictPort: true, proxy: { "^/(health|predict|report)": "http://127.0.0.1:8000" } },
});
