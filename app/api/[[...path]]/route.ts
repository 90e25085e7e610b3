import { handleApiRequest } from "@/server/api/handover";

export const dynamic = "force-dynamic";

export { handleApiRequest as GET, handleApiRequest as POST, handleApiRequest as PUT };
