import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CallPage } from "@/components/model/call-page";

export const metadata: Metadata = { title: "Model call" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <CallPage key={id} id={Number(id)} />;
}
